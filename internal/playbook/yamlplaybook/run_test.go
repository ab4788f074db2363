package yamlplaybook_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/project"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/modules/builtin"
)

// enter makes the files of an archive the working folder, and keeps this machine's own settings of Ansible out.
func enter(t *testing.T, archive string) {
	dir := t.TempDir()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file.Name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600))
	}
	t.Chdir(dir)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "ANSIBLE_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", dir)
	emptyConfig := filepath.Join(t.TempDir(), "ansible.cfg")
	require.NoError(t, os.WriteFile(emptyConfig, nil, 0o600))
	t.Setenv("ANSIBLE_CONFIG", emptyConfig)
}

func options(t *testing.T, flags string) project.Options {
	o := project.Options{
		Options: task.Options{Connection: "local"}, Playbook: "site.yml", Modules: builtin.Modules(),
	}
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.StringArrayVarP(&o.ExtraVars, "extra-vars", "e", nil, "")
	set.StringArrayVarP(&o.Inventories, "inventory", "i", []string{"a,b,c"}, "")
	set.IntVarP(&o.Forks, "forks", "f", 1, "")
	set.StringSliceVar(&o.Tags, "tags", nil, "")
	set.StringSliceVar(&o.SkipTags, "skip-tags", nil, "")
	set.StringVar(&o.StartAtTask, "start-at-task", "", "")
	set.BoolVar(&o.ForceHandlers, "force-handlers", false, "")
	set.BoolVar(&o.Check, "check", false, "")
	require.NoError(t, set.Parse(strings.Fields(flags)))
	if set.NArg() > 0 {
		o.Playbook = set.Arg(0)
	}
	here, _ := os.Getwd()
	o.ExtraVars = append(o.ExtraVars, "runner_state_dir="+here+"/state")
	return o
}

// run returns what debug has printed after "> ", and apart from that the warnings, the failures or the refusal.
func run(ctx context.Context, o project.Options) (printed, trouble string) {
	p, err := project.Load(ctx, o)
	if err == nil {
		_, err = p.Run(ctx, func(e event.Event) {
			for line := range strings.SplitSeq(e.Msg, "\n") {
				if e.Show && strings.HasPrefix(line, "> ") {
					printed += line + "\n"
				}
			}
			if e.Kind == event.Warning || e.Status == event.Failed || e.Status == event.Unreachable {
				trouble += fmt.Sprintln(e.Status, e.Msg)
			}
		})
	}
	if err != nil {
		trouble = "refused: " + err.Error()
	}
	return printed, trouble
}

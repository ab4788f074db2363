package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"path"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func tempfileModule() *module.Module {
	return &module.Module{
		Name:    "tempfile",
		Summary: "Makes a file or a folder with a new name, which only its owner can use. Removing it is left to a later task.",
		Args: []module.Arg{
			module.Choice("state", "What to make.", "file", "directory"),
			module.Path("path", "The folder to make it in; by default TMPDIR, or /tmp.").OrEmpty(),
			module.Text("prefix", "What the name starts with.").WithDefault("ansible."),
			module.Text("suffix", "What the name ends with."),
		},
		Results: fileplan.PathResults("path"),
		Plan:    planTempfile,
	}
}

func planTempfile(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	dir, err := temporaryFolder(ctx, c)
	if err != nil {
		return plan, err
	}
	name := fileplan.Child(dir, c.Args.String("prefix")+strings.ToLower(rand.Text()[:8])+c.Args.String("suffix"))
	change, script := module.FileChange{Op: transport.Touch, Path: name, Mode: 0o600, HasMode: true}, `umask 077; set -C; : >"$0"`
	if c.Args.String("state") == "directory" {
		change.Op, change.Mode, script = transport.MakeDir, 0o700, `mkdir -m 700 "$0"`
	}
	plan.Files, plan.Changed = []module.FileChange{change}, true
	plan.SetText("path", name)
	err = fileplan.ReportPath(ctx, c, &plan, fileplan.Target{Path: name})
	if !c.CheckMode {
		// The change serves a check. Carrying it out would take over a path that someone else has just made.
		plan.Files = nil
		plan = c.Running(plan, []module.Command{module.Argv("sh", "-c", script, name)})
	}
	return plan, err
}

// temporaryFolder is absolute.
func temporaryFolder(ctx context.Context, c *module.Call) (string, error) {
	variables, err := c.Environment(ctx)
	if err != nil {
		return "", err
	}
	dir, err := c.Host.Expand(ctx, cmp.Or(c.Args.String("path"), variables["TMPDIR"], variables["TEMP"], variables["TMP"], "/tmp"))
	if err != nil {
		return "", err
	}
	at, err := fileplan.Locate(ctx, c, dir, true)
	switch {
	case err != nil:
		return "", err
	case !at.IsDir() && !c.Args.Has("path"):
		return "/tmp", nil
	case !at.IsDir():
		return "", module.Missingf("the folder %s does not exist", dir)
	case path.IsAbs(dir):
		return dir, nil
	}
	return c.ReadText(ctx, module.RealPath(dir))
}

// Package rsync holds the module synchronize.
package rsync

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

// Module declares it.
func Module() *module.Module {
	args := []module.Arg{
		module.Text("src", "What to copy. With a slash at its end, only what is in the folder.").AsRequired(),
		module.Text("dest", "Where to copy it.").AsRequired(),
		module.Choice("mode", "push copies to the host, and pull from it.", "push", "pull"),
		module.Flag("archive", true, "Copy folders whole, with links, modes, times, owners and groups."),
		module.Flag("checksum", false, "Compare contents, and not sizes and times."),
		module.Flag("compress", true, "Compress on the way."),
		module.Flag("copy_links", false, "Copy what a link points to."),
		module.Flag("delay_updates", true, "Put all files in place at the end, and obey .rsync-filter files."),
		module.Flag("delete", false, "Delete what src does not have."),
		module.Flag("dirs", false, "Copy folders without what is in them."),
		module.Flag("existing_only", false, "Make no new files."),
		module.Flag("partial", false, "Keep a file that was cut short."),
		module.CommaList("link_dest", "Folders whose equal files are linked to, instead of copied."),
		module.CommaList("rsync_opts", "More options for rsync."),
		module.Text("rsync_path", "The command that starts rsync on the host, as the login user.").OrEmpty(),
		module.Number("rsync_timeout", "After how many seconds of silence rsync gives up."),
		module.Number("dest_port", "Another SSH port than the host's. The ssh program then connects."),
		module.Text("private_key", "Another SSH key than the host's. The ssh program then connects.").OrEmpty(),
		module.Flag("set_remote_user", true, "Where the ssh program connects, log in as the host's user."),
		module.Flag("use_ssh_args", false, "Where it connects, give it ansible_ssh_common_args and the like."),
		module.Flag("ssh_connection_multiplexing", false, "Where it connects, let it share a connection."),
		module.Flag("verify_host", true, "Where it connects, check the host's key.").WithAnsibleDefault(value.Bool(false)),
	}
	for _, name := range partsOfArchive() {
		args = append(args, module.OptionalFlag(name, "As --"+name+" of rsync; by default as archive."))
	}
	return &module.Module{
		Name: "synchronize", Aliases: []string{"ansible.posix.synchronize"},
		Summary: "Copies files with rsync, between the control machine and the host, or between the host and its delegate. Both need rsync.",
		Args:    args, Results: []string{"rc", "cmd", "stdout_lines"}, WritesHere: true, NoAsync: true,
		Check: func(c *module.Call) error {
			if c.Args.String("src") == "" || c.Args.String("dest") == "" {
				return errors.New("synchronize requires both src and dest parameters are set")
			}
			_, err := extraOptions(c.Args)
			return err
		},
		Plan: plan,
	}
}

func partsOfArchive() []string {
	return []string{"recursive", "links", "perms", "times", "owner", "group"}
}

// extraOptions splits as Ansible does, where one item may hold several words, and quotes.
func extraOptions(a module.Args) ([]string, error) {
	return shlex.Split(strings.Join(a.Strings("rsync_opts"), " "))
}

func options(a module.Args) (words []string) {
	for _, option := range [][2]string{
		{"delay_updates", "--delay-updates"}, {"delay_updates", "-F"}, {"compress", "--compress"}, {"delete", "--delete-after"},
		{"existing_only", "--existing"}, {"checksum", "--checksum"}, {"copy_links", "--copy-links"}, {"archive", "--archive"},
		{"dirs", "--dirs"}, {"partial", "--partial"},
	} {
		words = append(words, module.Only(a.Bool(option[0]), option[1])...)
	}
	for _, name := range partsOfArchive() {
		switch {
		case !a.Has(name) || a.Bool(name) == a.Bool("archive"):
		case a.Bool(name):
			words = append(words, "--"+name)
		default:
			words = append(words, "--no-"+name)
		}
	}
	for _, folder := range a.Strings("link_dest") {
		// Only with -vv does rsync name a file that it links.
		words = append(words, "-H", "-vv", "--link-dest="+folder)
	}
	return append(words, module.Only(a.Int("rsync_timeout") > 0, "--timeout="+a.String("rsync_timeout"))...)
}

const itemMarker = "<<CHANGED>>"

// untouched is how rsync lists an item that it leaves as it is.
var untouched = regexp.MustCompile(`^\.[fdLDS] {9}`)

// plan has rsync try the transfer out, and leaves the real one for when something differs.
func plan(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	t, err := newTransfer(ctx, c)
	if err != nil {
		return plan, err
	}
	out, err := t.run(ctx, true)
	if err != nil {
		return plan, err
	}
	t.report(&plan.Result, out)
	if plan.Failed && c.CheckMode {
		// An earlier task may yet bring the folders, or rsync.
		return plan, module.Missing(plan.Msg)
	}
	// A trial does not show what these options would do.
	writesMore := slices.ContainsFunc(t.options, regexp.MustCompile(`^--(remove-s|log-file|(only-)?write-batch)`).MatchString)
	if plan.Changed {
		c.AddDiff(&plan.Result, module.Diff{Name: c.Args.String("dest"), After: plan.Msg})
	}
	if plan.Changed || plan.Failed || writesMore {
		plan.Failed = false
		plan.Act = func(ctx context.Context, result *module.Result) error {
			out, err := t.run(ctx, false)
			t.report(result, out)
			return err
		}
	}
	return plan, nil
}

func (t *transfer) report(result *module.Result, out module.Output) {
	var lines []string
	result.Changed = false
	for line := range strings.Lines(string(out.Stdout)) {
		item, isItem := strings.CutPrefix(strings.TrimSuffix(line, "\n"), itemMarker)
		if isItem && !untouched.MatchString(item) {
			result.Changed = true
		}
		lines = append(lines, module.Only(item != "", item)...)
	}
	result.Msg = strings.ReplaceAll(string(out.Stdout), itemMarker, "")
	result.Failed = out.Status != 0
	if result.Failed {
		result.Msg = string(out.Stderr)
	}
	var spelt []string
	for _, word := range t.words(false) {
		spelt = append(spelt, shlex.Quote(word))
	}
	result.SetText("cmd", strings.Join(spelt, " "))
	result.Set("rc", value.Int(out.Status))
	result.Set("stdout_lines", value.Strings(lines))
}

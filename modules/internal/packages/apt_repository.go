package packages

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

const (
	sourcesFile   = "/etc/apt/sources.list"
	sourcesFolder = "/etc/apt/sources.list.d"
)

func aptRepositoryModule() *module.Module {
	return &module.Module{
		Name:    "apt_repository",
		Summary: "Adds or removes a line of apt's sources. If the lists cannot be refreshed afterwards, the old sources are put back.",
		Args: append(retryArgs(),
			module.Text("repo", `The line, such as "deb https://example.org/debian stable main", or "ppa:OWNER/NAME".`).AsRequired().
				WithCheck(func(v value.Value) error {
					line := strings.TrimSpace(v.AsString())
					if entry, enabled := parseSource(line); strings.Contains(line, "\n") || !ppaName.MatchString(line) && (entry == "" || !enabled) {
						return errors.New("it must be one line that starts with deb or deb-src, or ppa:OWNER/NAME")
					}
					return nil
				}),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
			module.Path("filename", "The file for a new line, without .list. By default it is named after the URL."),
			fileplan.ModeArg("mode", "The permissions of that file."),
			module.Flag("update_cache", true, "Refresh the package lists after a change.").WithAlias("update-cache"),
			module.Word("codename", "For a PPA, the release; by default the host's own."),
			module.Flag("validate_certs", true, "For a PPA, check the certificates of Launchpad and its key server."),
			module.Ignored("install_python_apt", "nothing has to be installed for this module."),
		),
		Results: []string{"repo", "state", "sources_added", "sources_removed"},
		Probes: func(*module.Call) []module.Probe {
			return append(fileplan.EditProbes(sourcesFile), module.List(sourcesFolder))
		},
		Plan: planAptRepository,
	}
}

// parseSource returns a line without its comment and with single spaces, or "" if it names no repository.
func parseSource(line string) (entry string, enabled bool) {
	line, disabled := strings.CutPrefix(strings.TrimSpace(line), "#")
	line, _, _ = strings.Cut(line, "#")
	if words := strings.Fields(line); len(words) > 1 && (words[0] == "deb" || words[0] == "deb-src") {
		return strings.Join(words, " "), !disabled
	}
	return "", false
}

var (
	sourceAddress = regexp.MustCompile(`^\S+ (?:\[.*?\] ?)?(?:\w+://)?(?:[^@\s]*@)?(\S*)`)
	letterOrDigit = regexp.MustCompile(`[A-Za-z0-9]+`)
)

func newSourceFile(a module.Args, namedAfter string) string {
	name := cmp.Or(a.String("filename"), strings.Join(letterOrDigit.FindAllString(namedAfter, -1), "_")) + ".list"
	if strings.Contains(name, "/") {
		return name
	}
	return sourcesFolder + "/" + name
}

// editSources takes the comment sign off an entry that has one, or removes the entry.
func editSources(text, entry string, present bool) (edited string, found bool) {
	var out strings.Builder
	for line := range strings.Lines(text) {
		have, enabled := parseSource(line)
		if have == entry {
			found = true
		}
		switch {
		case have != entry || enabled == present:
			out.WriteString(line)
		case present:
			out.WriteString(strings.TrimSpace(strings.TrimSpace(line)[1:]) + "\n")
		}
	}
	return out.String(), found
}

func sourceFiles(ctx context.Context, c *module.Call) ([]string, error) {
	files := []string{sourcesFile}
	names, err := c.ReadText(ctx, module.List(sourcesFolder))
	for _, name := range slices.Sorted(strings.SplitSeq(names, "\x00")) {
		files = append(files, module.Only(strings.HasSuffix(name, ".list") && name[0] != '.', sourcesFolder+"/"+name)...)
	}
	return files, err
}

// sourceEdits is changes to apt's sources, with the files as they were before.
type sourceEdits struct {
	*module.Plan
	before         []fileplan.Snapshot
	added, removed []string
}

// edit removes a file that it leaves empty.
func (e *sourceEdits) edit(ctx context.Context, c *module.Call, file string, how fileplan.Writing, edit func(string) string) error {
	planned := len(e.Files)
	err := fileplan.PlanEdit(ctx, c, e.Plan, file, true, how, func(text string) (string, error) { return edit(text), nil })
	if err != nil || len(e.Files) == planned {
		return err
	}
	old, err := fileplan.TakeSnapshot(ctx, c, file)
	change := &e.Files[len(e.Files)-1]
	switch {
	case !old.Exists:
		e.added = append(e.added, file)
	case change.Op == transport.Write && len(change.Content) == 0:
		*change = module.FileChange{Op: transport.Remove, Path: file, EditedFrom: change.EditedFrom}
		e.removed = append(e.removed, file)
		old.Path = file
	}
	e.before = append(e.before, old)
	return err
}

// editAll reports whether any file has the entry, be it as a comment.
func (e *sourceEdits) editAll(ctx context.Context, c *module.Call, entry string) (found bool, err error) {
	files, err := sourceFiles(ctx, c)
	if err != nil {
		return false, err
	}
	edit := func(text string) string {
		edited, here := editSources(text, entry, c.Args.String("state") == "present")
		if here {
			found = true
		}
		return edited
	}
	for _, file := range files {
		if err := e.edit(ctx, c, file, fileplan.Writing{}, edit); err != nil {
			return false, err
		}
	}
	return found, nil
}

func (e *sourceEdits) add(ctx context.Context, c *module.Call, entry string, archive ppa) error {
	if err := archive.planKey(ctx, c, e.Plan); err != nil {
		return err
	}
	file := newSourceFile(c.Args, cmp.Or(archive.name, sourceAddress.FindStringSubmatch(entry)[1]))
	return e.edit(ctx, c, file, fileplan.Writing{Attributes: fileplan.AttributesOf(c.Args)}, func(text string) string {
		return fileplan.SetEntry(text, entry, func(string) bool { return false }, nil)
	})
}

// refreshOrUndo keeps a source that cannot be read from failing every later refresh.
func (e *sourceEdits) refreshOrUndo(ctx context.Context, c *module.Call, result *module.Result) error {
	err := refreshLists(ctx, c)
	if err == nil || ctx.Err() != nil || transport.IsUnreachable(err) {
		return err
	}
	for _, old := range e.before {
		if errUndo := old.Restore(ctx, c, e.Files); errUndo != nil {
			return errors.Join(err, errUndo)
		}
	}
	result.Changed = false
	return err
}

func planAptRepository(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	archive, err := ppaOf(ctx, c)
	if err != nil {
		return plan, err
	}
	entry, _ := parseSource(cmp.Or(archive.line, c.Args.String("repo")))
	edits := sourceEdits{Plan: &plan}
	found, err := edits.editAll(ctx, c, entry)
	if err == nil && !found && c.Args.String("state") == "present" {
		err = edits.add(ctx, c, entry, archive)
	}
	plan.SetAll(map[string]value.Value{
		"repo": c.Args["repo"], "state": c.Args["state"], "sources_added": value.Strings(edits.added),
		"sources_removed": value.Strings(edits.removed),
	})
	if plan.Changed && c.Args.Bool("update_cache") {
		plan.Act = func(ctx context.Context, result *module.Result) error { return edits.refreshOrUndo(ctx, c, result) }
	}
	return plan, err
}

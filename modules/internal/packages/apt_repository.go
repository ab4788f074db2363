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
		switch found = found || have == entry; {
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

// sourceEdits is changes to apt's sources, and those that undo them.
type sourceEdits struct {
	*module.Plan
	undo           []module.FileChange
	added, removed []string
}

// edit removes a file that it leaves empty.
func (e *sourceEdits) edit(ctx context.Context, c *module.Call, file string, how fileplan.Writing, edit func(string) string) error {
	var before string
	planned := len(e.Files)
	err := fileplan.PlanEdit(ctx, c, e.Plan, file, true, how, func(text string) (string, error) { before = text; return edit(text), nil })
	if err != nil || len(e.Files) == planned {
		return err
	}
	change := &e.Files[len(e.Files)-1]
	old := *change
	old.Content, old.SHA256 = []byte(before), fileplan.ContentOf([]byte(before)).SHA256
	if !change.Old.Exists {
		old, e.added = module.FileChange{Op: transport.Remove, Path: change.Path}, append(e.added, file)
	} else if len(change.Content) == 0 {
		*change, old.Old, e.removed = module.FileChange{Op: transport.Remove, Path: file}, transport.Info{}, append(e.removed, file)
		old.Path = file
	}
	e.undo = append(e.undo, old)
	return nil
}

func planAptRepository(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	present, edits, found := c.Args.String("state") == "present", sourceEdits{Plan: &plan}, false
	archive, err := ppaOf(ctx, c)
	entry, _ := parseSource(cmp.Or(archive.line, c.Args.String("repo")))
	files, errFiles := sourceFiles(ctx, c)
	for i := 0; i < len(files) && cmp.Or(err, errFiles) == nil; i++ {
		err = edits.edit(ctx, c, files[i], fileplan.Writing{}, func(text string) string {
			edited, here := editSources(text, entry, present)
			found = found || here
			return edited
		})
	}
	if err = cmp.Or(err, errFiles); err == nil && present && !found {
		file := newSourceFile(c.Args, cmp.Or(archive.name, sourceAddress.FindStringSubmatch(entry)[1]))
		err = cmp.Or(archive.planKey(ctx, c, &plan), edits.edit(ctx, c, file, fileplan.Writing{Attributes: fileplan.AttributesOf(c.Args)},
			func(text string) string {
				return fileplan.SetEntry(text, entry, func(string) bool { return false }, nil)
			}))
	}
	plan.SetAll(map[string]value.Value{
		"repo": c.Args["repo"], "state": c.Args["state"], "sources_added": value.Strings(edits.added),
		"sources_removed": value.Strings(edits.removed),
	})
	if plan.Changed && c.Args.Bool("update_cache") {
		plan.Act = func(ctx context.Context, result *module.Result) error {
			err := refreshLists(ctx, request{c, true}, result)
			if err != nil && ctx.Err() == nil && !transport.IsUnreachable(err) {
				errUndo := c.Host.Apply(ctx, edits.undo...)
				result.Changed, err = errUndo != nil, errors.Join(err, errUndo)
			}
			return err
		}
	}
	return plan, err
}

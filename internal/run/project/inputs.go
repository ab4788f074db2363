package project

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Review has reviewer follow the run's changes.
func (p *Project) Review(reviewer execute.Reviewer) { p.reviewer = reviewer }

// StepNumbers numbers the steps from 1, the same in each run of one playbook.
func (p *Project) StepNumbers() map[*playbook.Step]int {
	numbers := map[*playbook.Step]int{}
	p.book.WalkAll(func(s *playbook.Step) { numbers[s] = len(numbers) + 1 })
	return numbers
}

// Settings spells out what says which steps run where, besides the files. It holds secrets.
// How to log in is no part of it, since a plan may be made with other credentials than it is applied with.
func (p *Project) Settings() string {
	o := &p.options
	start := o.StartAtTask
	if o.ForceHandlers {
		start += " --force-handlers"
	}
	if choice, _ := p.release.Made(); p.env.Templating.IsOlder() || choice != nil && choice.HasOlderTemplating() {
		start += " with the templating before 2.19"
	}
	for _, name := range o.LaterPlaybooks {
		start += fmt.Sprintf(" then %q", portable(name))
	}
	return start + fmt.Sprintf("%q %q %q %q %q %q %v %v %q %q", portable(o.Playbook), o.ExtraVars, o.Limit, o.Shard, o.Tags, o.SkipTags,
		o.Prune, o.Become, o.BecomeUser, p.inventory.Groups().Value.JSON())
}

// FilesRead lists the control machine's files that have been read so far, from the working folder.
func (p *Project) FilesRead() (names []string) {
	for _, name := range p.env.Files.Opened() {
		names = append(names, portable(name))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// CodeFiles lists the user's plug-ins and modules that have been found so far, and the Python that they may import beside them.
func (p *Project) CodeFiles() (names []string) {
	for _, name := range p.catalog.Content.CodeInUse() {
		names = append(names, portable(name))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// FilesNearby lists the files that a step may come to read by a name that only the run knows.
func (p *Project) FilesNearby() (names []string) {
	isIncludable := func(name string) bool {
		return isNamedAsTemplate(name) || path.Ext(name) == ".yml" || path.Ext(name) == ".yaml"
	}
	dirs := map[string]bool{}
	p.book.WalkAll(func(s *playbook.Step) { dirs[s.Dir] = true })
	for dir := range dirs {
		if source.IsBuiltin(dir) {
			continue
		}
		for _, name := range p.filesIn(dir, isIncludable, "templates", "files", "tasks", "handlers", "vars") {
			names = append(names, portable(name))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// filesIn lists a folder's own files that are wanted, and all that are below some of its folders.
func (p *Project) filesIn(dir string, wanted func(name string) bool, folders ...string) (names []string) {
	const deepest = 8
	entries, _ := p.env.Files.ReadDir(dir)
	for _, entry := range entries {
		name := source.Join(dir, entry.Name())
		if slices.Contains(folders, entry.Name()) {
			names = append(names, p.filesBelow(name, deepest)...)
		} else if !entry.IsDir() && wanted(name) {
			names = append(names, name)
		}
	}
	return names
}

func (p *Project) filesBelow(dir string, depth int) (names []string) {
	entries, _ := p.env.Files.ReadDir(dir)
	for _, entry := range entries {
		name := source.Join(dir, entry.Name())
		if !entry.IsDir() {
			names = append(names, name)
		} else if depth > 1 {
			names = append(names, p.filesBelow(name, depth-1)...)
		}
	}
	return names
}

// texts reads those of the user's files that hold text, by name. That does not make them inputs of the run.
func (p *Project) texts(names []string) map[string]string {
	files := p.env.Files.Sibling()
	texts := map[string]string{}
	for _, name := range names {
		if source.IsBuiltin(name) {
			continue
		}
		if text, err := files.Text(name); err == nil {
			texts[name] = string(text)
		}
	}
	return texts
}

// OtherInputs spells out what a step may read besides files and flags, under a name for people. It holds secrets.
func (p *Project) OtherInputs() map[string]string {
	inputs := map[string]string{"a variable of the inventory": p.inventoryVariables()}
	if o := &p.options; o.BecomeMethod+o.BecomeExe+o.BecomeFlags != "" {
		inputs["the way to become another user"] = fmt.Sprintf("%q %q %q", o.BecomeMethod, o.BecomeExe, o.BecomeFlags)
	}
	for _, play := range p.book.Plays {
		for _, prompt := range play.Prompts {
			isSalted := !prompt.Settings.Raw().Field("encrypt").IsNull()
			if answer := play.Vars[prompt.Name]; answer != nil && !isSalted {
				inputs["the answer for "+prompt.Name] += answer.Raw().UnknownAsNull().JSON()
			}
		}
	}
	// A check cannot see each lookup, so every variable of the environment counts whose name stands in quotes somewhere.
	texts := slices.AppendSeq(slices.Clone(p.options.ExtraVars), maps.Values(p.texts(slices.Concat(p.FilesRead(), p.FilesNearby()))))
	for _, setting := range os.Environ() {
		name, text, _ := strings.Cut(setting, "=")
		isQuotedIn := func(text string) bool {
			return strings.Contains(text, "'"+name+"'") || strings.Contains(text, `"`+name+`"`)
		}
		if text != "" && name != "_" && slices.ContainsFunc(texts, isQuotedIn) {
			inputs["the environment variable "+name] = text
		}
	}
	return inputs
}

// inventoryVariables covers what an inventory program prints, which is in no file. Passwords for logging in are left out.
func (p *Project) inventoryVariables() string {
	var layers []string
	p.inventory.EachLayer(func(layer value.Vars) {
		written := map[string]value.Value{}
		for name, node := range layer {
			if !slices.Contains(passwordVariables(), name) {
				written[name] = node.Raw().UnknownAsNull()
			}
		}
		layers = append(layers, value.Object(written).JSON())
	})
	slices.Sort(layers)
	return strings.Join(layers, "\n")
}

// ConfigFile is the ansible.cfg that applies, or "".
func (p *Project) ConfigFile() string {
	if p.settings == nil {
		return ""
	}
	return p.settings.File
}

// portable gives a file below the working folder a name that is the same in another checkout.
func portable(name string) string {
	if source.IsBuiltin(name) {
		return name
	}
	if relative, ok := source.Below(".", name); ok {
		return relative
	}
	return filepath.Clean(name)
}

// FileSum is the checksum of a file as it is stored. It is "" for one that cannot be read.
func (p *Project) FileSum(name string) string {
	file, err := p.env.Files.Sibling().Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return string(sum.Sum(nil))
}

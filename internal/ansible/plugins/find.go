package plugins

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

type search struct {
	kind content.Kind
	name string
}

// plugin is one that Python has loaded, or is about to.
type plugin struct {
	search
	python *Python
	file   string
	// inCore says that it is a part of ansible-core, and runsOnce that it is an action which one host runs for all.
	inCore, runsOnce bool
}

func (s search) noun() string {
	if s.kind == content.Action || s.kind == content.Inventory || s.kind == content.Vars {
		return string(s.kind) + " plug-in"
	}
	return string(s.kind)
}

func (p *plugin) String() string {
	if p.file == "" {
		return fmt.Sprintf("the %s %s", p.noun(), p.name)
	}
	return fmt.Sprintf("the %s %s (%s)", p.noun(), p.name, p.file)
}

// find has Ansible's loader look for a plug-in. It is nil if there is none. likely is where it may be, for an error.
func (p *Python) find(kind content.Kind, name, likely string) (*plugin, error) {
	wanted := search{kind, name}
	return p.currentPlaces().found.Get(wanted, func() (*plugin, error) {
		c := &call{plugin: &plugin{search: wanted, python: p, file: likely}}
		if p.isForbidden() && likely == "" {
			return nil, nil
		}
		if p.isForbidden() {
			return c.plugin, nil
		}
		answer, err := c.exchange(p.Context(), "find", map[string]value.Value{})
		p.noteSkipped(kind, c.warnings)
		if err != nil {
			return nil, module.NotSupported(err.Error())
		}
		if answer.IsNull() {
			return nil, nil
		}
		c.file = answer.Field("file").AsString()
		c.inCore = answer.Field("in_core").IsTrue()
		c.runsOnce = answer.Field("runs_once").IsTrue()
		if !c.inCore {
			p.Content.NoteInUse(c.file)
		}
		return c.plugin, nil
	})
}

// noteSkipped keeps the warnings of a search. Ansible passes over a file that it cannot load, and says so only once.
func (p *Python) noteSkipped(kind content.Kind, warnings []string) {
	for _, warning := range warnings {
		p.warn("A warning from ansible-core", warning)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.skipped == nil {
		p.skipped = map[content.Kind][]string{}
	}
	for _, warning := range warnings {
		if strings.HasPrefix(warning, "Skipping") && !slices.Contains(p.skipped[kind], warning) {
			p.skipped[kind] = append(p.skipped[kind], warning)
		}
	}
}

// skippedIn tells of a file that could not be loaded and whose warning names one of some places. It is nil if there is none.
func (p *Python) skippedIn(wanted search, places ...string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, warning := range p.skipped[wanted.kind] {
		if slices.ContainsFunc(places, func(place string) bool { return strings.Contains(warning, place) }) {
			return module.NotSupportedf("the %s %q may be in a file that Python cannot load. %s", wanted.kind, wanted.name, warning)
		}
	}
	return nil
}

// mayDefine lists the user's folders in which a filter or a test of any name may be.
func (p *Python) mayDefine(kind content.Kind) string {
	if kind != content.Filter && kind != content.Test {
		return ""
	}
	return strings.Join(p.dirs(kind), ", ")
}

// installed finds a plug-in of ansible-core or of a collection. Python is not started for a collection that is not there.
func (p *Python) installed(kind content.Kind, name string) (*plugin, error) {
	full, isFull := content.ParseName(name)
	if !isFull || full.Collection == content.Builtin || full.Collection == content.Legacy {
		if _, err := p.Content.Core(); err != nil {
			return nil, nil //nolint:nilerr // More likely the name is misspelt.
		}
		return p.find(kind, name, p.mayDefine(kind))
	}
	if _, err := p.Content.Core(); err != nil {
		return nil, fmt.Errorf("the %s %q is written in Python, and %w", kind, name, err)
	}
	dir := p.Content.Collection(full.Collection, p.search())
	if dir == "" {
		return nil, module.NotSupportedf("there is no %s %q. The collection %s is not installed", kind, name, full.Collection)
	}
	found, err := p.find(kind, name, dir)
	if found == nil && err == nil {
		err = p.skippedIn(search{kind, name}, full.Collection)
	}
	return found, err
}

package yamlplaybook

import (
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// foreign is the place of what a step in HCL calls.
func (l *Loader) foreign(book *playbook.Playbook, s *playbook.Step) place {
	l.start(book)
	l.addRoot(s.Play.Dir)
	if s.Play.Magic == nil {
		l.setMagic(s.Play)
	}
	return place{parent: s, tags: s.Tags, baseDir: s.Play.Dir, files: []string{s.Where.File},
		gains: &gains{&s.Play.Handlers, &s.Play.Exports}}
}

// FillRole reads the role of a role block in HCL, if there is one of that name in YAML.
func (l *Loader) FillRole(book *playbook.Playbook, s *playbook.Step) (found bool, problems source.Problems) {
	at, r := l.foreign(book, s), &role{Role: s.Role}
	if !l.findRole(r, at, "") || l.roleFile(r, "tasks", s.Where) == "" && l.roleFile(r, "meta", s.Where) == "" &&
		l.roleFile(r, "defaults", s.Where) == "" {
		r.Dir = ""
		return false, nil
	}
	r.Identity = identity(s.Vars)
	l.readRole(r, s, at)
	at.gain(r, !l.Settings.PrivateRoles)
	if problems, l.problems = l.problems, nil; l.tooLarge() {
		problems = source.Problems{tooLarge(s.Where.File)}
	}
	return true, problems
}

// Import adds the plays of a playbook to those of one in HCL.
func (l *Loader) Import(book *playbook.Playbook, name string, from source.Position) (problems source.Problems) {
	l.start(book)
	l.playbookFile(name, from, imported{})
	if problems, l.problems = l.problems, nil; l.tooLarge() {
		problems = source.Problems{tooLarge(name)}
	}
	return problems
}

// Includes gives the Load of an include in HCL, for a target in YAML: the path of a file of tasks, or the name of a role.
func (l *Loader) Includes(book *playbook.Playbook, s *playbook.Step, isRole bool) func(target string) (*playbook.Included, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := l.includer(s, l.foreign(book, s))
	if !isRole {
		return i.ofTasks([]string{"."}, nil).load
	}
	i.ofRole(nil)
	return func(name string) (*playbook.Included, error) {
		return i.load(value.Object(map[string]value.Value{"name": value.String(name)}).JSON())
	}
}

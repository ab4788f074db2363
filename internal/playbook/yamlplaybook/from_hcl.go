package yamlplaybook

import (
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// Prepare gives a play in HCL the magic variables that YAML inside it expects. It must be called before the run.
func (l *Loader) Prepare(play *playbook.Play) {
	if play.Magic == nil {
		l.setMagic(play)
	}
}

// calledFromHCL is the place of what a step in HCL calls.
func (l *Loader) calledFromHCL(s *playbook.Step) place {
	l.addPlaybookDir(s.Play.Dir)
	return place{
		parent: s, tags: s.Tags, baseDir: s.Play.Dir, files: []string{s.Where.File}, gains: &gains{&s.Play.Handlers, &s.Play.Exports},
	}
}

// FillRole reads the role of a role block in HCL, if there is one of that name in YAML.
func (l *Loader) FillRole(s *playbook.Step) (found bool) {
	l.Prepare(s.Play)
	at := l.calledFromHCL(s)
	r := &role{Role: s.Role}
	hasFile := func(folder string) bool { return l.roleFile(r, folder, s.Where) != "" }
	if !l.findRole(r, at, "") || !slices.ContainsFunc([]string{"tasks", "meta", "defaults"}, hasFile) {
		r.Dir = ""
		return false
	}
	r.Identity = identity(s.Vars)
	r.calledBy(s)
	l.readRole(r, at)
	at.gain(r, !l.Settings.PrivateRoles)
	return true
}

// IncludeTasks reads a file of tasks for an include in HCL.
func (l *Loader) IncludeTasks(s *playbook.Step, file string, into *playbook.Included) {
	l.readIncludedTasks(file, nil, l.calledFromHCL(s).inside(s, into), into)
}

// IncludeRole reads the role into.Target for an include in HCL.
func (l *Loader) IncludeRole(s *playbook.Step, into *playbook.Included) {
	options := value.Object(map[string]value.Value{"name": value.String(into.Target)})
	into.Steps = l.callRole(options, s, l.Settings.PublicRoles, l.calledFromHCL(s).inside(s, into))
}

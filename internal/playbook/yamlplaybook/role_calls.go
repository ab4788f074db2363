package yamlplaybook

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/loading"
	"github.com/runner/runner/internal/value"
)

func roleOptions(more ...string) []string {
	return append([]string{
		"name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from", "public", "allow_duplicates", "rolespec_validate",
	}, more...)
}

func (l *Loader) importRole(node *value.Node, a action, at place) *playbook.Step {
	s, inside := l.importStep(node, a, at)
	given := l.options(node, a, roleOptions()...)
	if given == nil {
		return nil
	}
	options := map[string]value.Value{"name": value.String(l.staticText(s, given["name"], "the name of import_role"))}
	for name, option := range given {
		if name == "name" || name == "role" {
			continue
		}
		v, err := l.static(s, option)
		if !l.state.Refuse(option.Where, err) {
			options[name] = v
		}
	}
	if options["name"].AsString() != "" {
		s.Steps = l.callRole(value.Object(options), s, !l.Settings.PrivateRoles, inside)
	}
	return s
}

func (l *Loader) includeRole(node *value.Node, a action, at place) *playbook.Step {
	s, inside := l.task(playbook.IncludeStep, node, a, at)
	given := l.options(node, a, roleOptions("apply")...)
	if given == nil {
		return nil
	}
	if s.Nameless {
		s.Name += " : " + given["name"].Value.Text()
	}
	options := without(mapNode(a.where, given), "apply", "role")
	s.Unsupported = append(s.Unsupported, l.Env.MissingPlugins(options, false)...)
	at = at.passedOn(inside)
	l.state.Include(s, eval.Written(options), loading.Reader{
		Read: func(_ string, into *playbook.Included) { l.readIncludedRole(given["apply"], at.inside(s, into), into) },
	})
	if !slices.ContainsFunc(options.Items, func(option *value.Node) bool { return option.Form != value.LiteralForm }) {
		l.state.Foresee(s, func() []string { return []string{options.Raw().Text()} })
	}
	return s
}

// readIncludedRole reads a role for the include at.parent. The target is the include's options, as JSON.
func (l *Loader) readIncludedRole(apply *value.Node, at place, into *playbook.Included) {
	by := at.parent
	options, err := value.FromJSON(into.Target)
	if l.state.Refuse(by.Where, err) {
		return
	}
	into.Recursive = slices.Contains(at.roleTargets, into.Target)
	at.roleTargets = append(slices.Clip(at.roleTargets), into.Target)
	into.Steps = l.applying(apply, at, func(at place) []*playbook.Step { return l.callRole(options, by, l.Settings.PublicRoles, at) })
}

// callRole reads the role that the step by imports or includes.
func (l *Loader) callRole(options value.Value, by *playbook.Step, isPublic bool, at place) []*playbook.Step {
	flag := func(name string, byDefault bool) bool {
		return l.flag(by, &value.Node{Value: options.Field(name), Where: by.Where}, byDefault)
	}
	r := &role{Role: &playbook.Role{Name: options.Field("name").Text()}, given: by.Vars, included: true, from: map[string]string{}}
	for name, file := range options.Sorted() {
		folder, namesFile := strings.CutSuffix(name, "_from")
		switch {
		case !namesFile || file.IsOmitted():
		case file.IsString():
			r.from[folder] = file.AsString()
			r.Identity += " " + name + " " + file.JSON()
		default:
			l.errorf(by.Where, "Expected a string for "+name, "This is %s.", file.Describe())
		}
	}
	r.Identity += " included" + identity(by.Vars)
	r.Once = !flag("allow_duplicates", true)
	r.skipsSpec = !flag("rolespec_validate", true)
	if !options.Field("name").IsScalar() || r.Name == "" || !l.findRole(r, at, "") {
		l.unknownRole(r.Name, by.Where, at)
		return nil
	}
	s, inside := l.step(playbook.RoleStep, mapNode(by.Where, nil), at)
	r.calledBy(s)
	l.readRole(r, inside)
	l.unique++
	at.gain(r, flag("public", isPublic))
	return []*playbook.Step{s}
}

// gain gives the play a role's handlers and, if it is public, its variables.
func (at place) gain(r *role, isPublic bool) {
	*at.gains.handlers = append(*at.gains.handlers, r.allHandlers()...)
	exports := playbook.Exports{RoleNames: []string{r.Name}, DependencyNames: r.dependencyNames()}
	if isPublic {
		exports.RoleVars, exports.RoleDefaults = r.exports.RoleVars, r.exports.RoleDefaults
	}
	*at.gains.exports = at.gains.exports.With(exports)
}

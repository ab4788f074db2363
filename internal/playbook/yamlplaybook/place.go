package yamlplaybook

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// place is where in a play something is being read, and what it inherits there. It is passed by value, and its parts are never changed.
type place struct {
	parent *playbook.Step
	role   *role
	// keywords holds the nearest of each keyword that tasks inherit.
	keywords          map[string]value.Expression
	notify            *value.Node
	tags, collections []string
	// playbookCollection is the one that the playbook belongs to.
	playbookCollection string
	moduleDefaults     []moduleDefault

	// baseDir is the folder of the playbook that holds the play. files lists the files that are being read, from the outermost.
	baseDir string
	files   []string
	// imports lists the files since the nearest include.
	imports   []string
	inHandler bool
	// roleTargets lists what the include_role steps around the place have named.
	roleTargets []string
	// gains takes the handlers and the public variables of the roles here.
	gains *gains
}

// gains points into the play or, inside an include, into what that adds to the play.
type gains struct {
	handlers *[]*playbook.Step
	exports  *playbook.Exports
}

func (at place) inFile(name string) place {
	at.files = append(slices.Clip(at.files), name)
	at.imports = append(slices.Clip(at.imports), name)
	return at
}

func inheritedKeywords() []string {
	return []string{
		"any_errors_fatal", "become", "become_exe", "become_flags", "become_method", "become_user", "check_mode", "connection",
		"delegate_facts", "delegate_to", "diff",
		"ignore_errors", "ignore_unreachable", "no_log", "port", "remote_user", "run_once", "throttle", "timeout",
	}
}

// step decodes what all steps share. inside is the place of whatever the step holds.
func (l *Loader) step(kind playbook.Kind, node *value.Node, at place) (s *playbook.Step, inside place) {
	l.state.Steps++
	s = &playbook.Step{
		Kind: kind, Where: node.Where, Parent: at.parent, Play: at.parent.Play,
		Role: at.parent.Role, Dir: at.baseDir, Dialect: l.dialect(at.baseDir),
		When: conditions(node.Child("when")), Vars: l.variables(node.Child("vars")),
		Login: playbook.Login{Environment: environment(node.Child("environment"))},
	}
	for r := at.role; r != nil; r = r.caller {
		s.SearchPath = append(s.SearchPath, r.Dir)
	}
	s.SearchPath = appendNew(s.SearchPath, source.Dir(at.files[len(at.files)-1]), at.baseDir)
	if at.role != nil {
		s.Dir = at.role.Dir
	}
	if name := node.Child("name"); !name.IsNull() {
		s.Name = name.Raw().Text()
	}
	at.parent = s
	inside = l.inherit(s, node, at)
	s.Tags = inside.tags
	s.Become = inside.keywords["become"]
	s.BecomeUser = inside.keywords["become_user"]
	s.BecomeMethod = inside.keywords["become_method"]
	s.BecomeExe = inside.keywords["become_exe"]
	s.BecomeFlags = inside.keywords["become_flags"]
	s.Connection = inside.keywords["connection"]
	s.RemoteUser = inside.keywords["remote_user"]
	s.Port = inside.keywords["port"]
	return s, inside
}

// inherit adds a step's own keywords to those of its place.
func (l *Loader) inherit(s *playbook.Step, node *value.Node, at place) place {
	for i, name := range node.KeyNames() {
		switch given := node.Items[i]; {
		case given.IsNull():
		case name == "delegate_to" && given.Value.IsString() && given.Value.AsString() == "":
			at = at.with(name, nil)
		case slices.Contains(inheritedKeywords(), name):
			at = at.with(name, orInherited(given, at.keywords[name]))
		case name == "notify":
			at.notify = given
		case name == "tags":
			at.tags = slices.Concat(at.tags, l.tags(s, given))
		case name == "collections":
			at.collections = slices.Concat(at.afterPlaybookCollection(l.names(given)), at.collections)
		case name == "module_defaults":
			at.moduleDefaults = slices.Concat(at.moduleDefaults, l.moduleDefaults(given))
		case name == "debugger" && given.Value.Text() != "never":
			l.warn(given.Where, "There is no debugger", "The task runs without one.")
		}
	}
	return at
}

// afterPlaybookCollection has the playbook's own collection searched first, unless the list gives it another place.
func (at place) afterPlaybookCollection(listed []string) []string {
	isInCollectionRole := at.role != nil && at.role.collection != ""
	if at.playbookCollection == "" || isInCollectionRole || slices.Contains(listed, at.playbookCollection) {
		return listed
	}
	return append([]string{at.playbookCollection}, listed...)
}

func (at place) with(keyword string, e value.Expression) place {
	keywords := make(map[string]value.Expression, len(at.keywords)+1)
	maps.Copy(keywords, at.keywords)
	keywords[keyword] = e
	at.keywords = keywords
	return at
}

// orInherited lets omit stand for what the step would inherit.
func orInherited(own *value.Node, inherited value.Expression) value.Expression {
	return eval.Func{At: own.Where, Do: func(s *eval.Scope) (value.Value, error) {
		v, err := s.Node(own)
		if v.IsOmitted() && inherited != nil {
			return inherited.Eval(s)
		}
		return v, err
	}}
}

func cannotRun(where source.Position, summary, detail string, args ...any) *source.Problem {
	problem := source.Errorf(where, summary, detail, args...)
	problem.Cause = errors.ErrUnsupported
	return problem
}

func (l *Loader) tags(s *playbook.Step, node *value.Node) (tags []string) {
	parts := oneOrMore(node)
	if node.Value.IsString() && !eval.IsAllTemplate(node.Value.AsString()) {
		parts = nil
		for part := range strings.SplitSeq(node.Value.AsString(), ",") {
			parts = append(parts, value.TextNode(strings.TrimSpace(part), node.Where))
		}
	}
	for _, part := range parts {
		v, err := l.static(s, part)
		if err == nil && v.IsMap() {
			err = errors.New("tags must be a list of names")
		}
		l.state.Refuse(part.Where, err)
		for tag := range v.Leaves() {
			tags = append(tags, tag.Text())
		}
	}
	return tags
}

// names reads a name or a list of them, which are not evaluated.
func (l *Loader) names(node *value.Node) (names []string) {
	for _, item := range oneOrMore(node) {
		if !item.Value.IsScalar() {
			l.errorf(item.Where, "A name is needed here", "This is %s.", item.Raw().Describe())
		}
		names = append(names, item.Value.Text())
	}
	return names
}

// variables reads the keyword vars. Before Ansible 2.18, it could be a list of maps.
func (l *Loader) variables(node *value.Node) value.Vars {
	var layers []value.Vars
	for _, part := range oneOrMore(node) {
		if part.Form != value.MapForm {
			l.errorf(part.Where, "vars must be a map", "This is %s.", part.Raw().Describe())
		}
		for i, key := range part.Keys {
			l.state.Refuse(part.Items[i].Where, value.CheckName(key))
		}
		layers = append(layers, l.define(part.Vars()))
	}
	if layers == nil {
		return nil
	}
	return playbook.Merged(layers...)
}

func (l *Loader) define(variables value.Vars) value.Vars {
	for name := range variables {
		l.book.Defined[name] = true
	}
	return variables
}

// defineAtRuntime notes a name that register or set_fact gives a value to.
func (l *Loader) defineAtRuntime(name string) {
	l.book.Runtime[name] = true
	l.book.Defined[name] = true
}

// varsFile reads a file of variables. It is not nil.
func (l *Loader) varsFile(name string, from source.Position) value.Vars {
	node, problems := l.Env.ReadVars(name)
	if !l.take(node, from, problems) {
		return value.Vars{}
	}
	return l.define(node.Vars())
}

// flag reads a setting that is true or false, and needed before the run.
func (l *Loader) flag(s *playbook.Step, node *value.Node, byDefault bool) bool {
	if node.IsNull() {
		return byDefault
	}
	v, err := l.static(s, node)
	if l.state.Refuse(node.Where, err) || v.IsOmitted() {
		return byDefault
	}
	yes, err := v.ToBool()
	if err != nil {
		l.state.Refuse(node.Where, fmt.Errorf("invalid value: %w", err))
	}
	return yes
}

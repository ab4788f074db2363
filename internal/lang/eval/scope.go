package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

const (
	maxChain       = 100
	maxEvaluations = 1_000_000
)

// Scope evaluates each variable once, except that each Jinja text draws a volatile one anew, as in Ansible.
// It lives for one step, on one goroutine.
//
// The scopes that With makes, such as one for each item of a loop, share the values that do not depend on
// the names which vary between them. So a loop costs no more than its items do, whatever they read.
type Scope struct {
	env    *Env
	source Source
	// bound shadows the source.
	bound   map[string]value.Value
	varying []string
	// own holds the values that depend on a varying name or on a file, and shared all others.
	own, shared map[cacheKey]outcome
	trail       *trail
	// recording is set while work is under way that may serve other hosts.
	recording *recording
}

// cacheKey has the name too, since one definition may serve names with different declarations.
type cacheKey struct {
	name       string
	definition *value.Node
}

type outcome struct {
	value value.Value
	err   error
	// drawn says that the value is volatile.
	drawn bool
}

// drawing says what becomes of a volatile value that was evaluated before.
type drawing uint8

const (
	keepDrawn drawing = iota
	drawAnew
)

// trail is the evaluation that is under way. The scopes that hostvars opens share it, so that a cycle through them is seen.
type trail struct {
	ctx         context.Context
	chain       []link
	evaluations int
	others      map[string]*Scope
	// varies says that the value being worked out has read something that may differ for the next item.
	varies bool
	// lastCondition is what Holds was last asked.
	lastCondition *value.Node
	// volatiles counts the looks at files and the like, and weight what has been read. Both only grow.
	volatiles, weight int
	// draws counts the volatile values: those of lookups, chance and the clock.
	draws int
	// withholding keeps lookups from having an effect, and withheld counts those that it has stopped.
	withholding bool
	withheld    int
	underWay    []*recording
	// template is the file that is being rendered, if any.
	template jinja.File
	// unrendered lists the tags that RenderAgain may render. hasTagParts says that a string also had only a part of one.
	unrendered  []string
	hasTagParts bool
}

// Scope starts an evaluation. varying lists the names that will differ between the scopes that With makes from it.
func (e *Env) Scope(from Source, varying ...string) *Scope {
	return &Scope{env: e, source: from, varying: varying, shared: map[cacheKey]outcome{}, trail: &trail{ctx: context.Background()}}
}

// next starts another evaluation under the same conditions.
func (t *trail) next() *trail { return &trail{ctx: t.ctx, withholding: t.withholding} }

// Again returns the scope as it is for another try, in which files are read anew.
func (s *Scope) Again() *Scope {
	s.recording.spoil()
	return &Scope{env: s.env, source: s.source, bound: s.bound, varying: s.varying, shared: s.shared, trail: s.trail.next()}
}

// With returns the scope with one more variable on top of all others.
func (s *Scope) With(name string, v value.Value) *Scope {
	inner := s.Again()
	inner.bind(map[string]value.Value{name: v})
	return inner
}

// WithAll is With for several variables.
func (s *Scope) WithAll(values map[string]value.Value) *Scope {
	inner := s.Again()
	inner.bind(values)
	return inner
}

func (s *Scope) bind(values map[string]value.Value) {
	bound := make(map[string]value.Value, len(s.bound)+len(values))
	maps.Copy(bound, s.bound)
	for name, v := range values {
		bound[name] = v
		if !slices.Contains(s.varying, name) {
			s.varying = append(slices.Clip(s.varying), name)
			s.shared = map[cacheKey]outcome{}
		}
	}
	s.bound = bound
}

// From returns a scope with the same variables on top, but another source below them.
func (s *Scope) From(other Source) *Scope {
	s.recording.spoil()
	return &Scope{env: s.env, source: other, bound: s.bound, varying: s.varying, shared: map[cacheKey]outcome{}, trail: s.trail.next()}
}

// Volatile says that the value being worked out may differ each time, as one that is random or read from a file does.
func (s *Scope) Volatile() {
	s.trail.noteDraw()
	s.source.Volatile()
}

func (t *trail) noteDraw() {
	t.varies = true
	t.volatiles++
	t.draws++
}

// CannotRun passes on the use of a plug-in that we do not have.
func (s *Scope) CannotRun(problems source.Problems) {
	s.recording.spoil()
	s.source.CannotRun(problems)
}

// Variable returns a variable's value. The error wraps *value.Undefined when there is none. Only Jinja sees tuples.
func (s *Scope) Variable(name string) (value.Value, error) {
	v, err := s.withTuples(name)
	return v.WithoutTuples(), err
}

func (s *Scope) withTuples(name string) (value.Value, error) {
	return s.ask(name, nil, func() (value.Value, error) { return s.variable(name, keepDrawn) })
}

// Read is Variable for a Jinja text. A volatile value is evaluated anew, so the text must keep it if it needs it again.
func (s *Scope) Read(name string) (v value.Value, volatile bool, err error) {
	draws := s.trail.draws
	v, err = s.ask(name, nil, func() (value.Value, error) { return s.variable(name, drawAnew) })
	return v, s.trail.draws != draws, err
}

func (s *Scope) variable(name string, mode drawing) (value.Value, error) {
	if slices.Contains(s.varying, name) {
		s.trail.varies = true
	}
	if v, ok := s.bound[name]; ok {
		return v, nil
	}
	if name == "hostvars" && mode == drawAnew {
		return value.LazyMap(jinjaHostvars{hostvars{s}}), nil
	}
	if name == "hostvars" {
		return value.LazyMap(hostvars{s}), nil
	}
	node, err := s.source.Definition(name)
	if err != nil {
		return value.Null(), err
	}
	declared := s.source.Declaration(name)
	if node.IsNull() && declared != nil && declared.Default != nil {
		node = declared.Default
	}
	if s.meansManagedSetting(name, node) {
		return s.managed()
	}
	if node == nil {
		return value.Null(), s.undefined(name, declared)
	}
	if mode == drawAnew && declared == nil && !s.Dialect().IsOlder() {
		return s.readLazily(name, node)
	}
	return s.resolve(name, node, declared, mode)
}

// Optional is Variable, with null for one that is not defined.
func (s *Scope) Optional(name string) (value.Value, error) {
	v, err := s.Variable(name)
	if value.IsUnset(err, name) {
		return value.Null(), nil
	}
	return v, err
}

func (s *Scope) undefined(name string, declared *Variable) error {
	if s.source.IsAnsible() {
		// Playbooks look for these words in a failure's message.
		return &value.Undefined{Variable: name, Message: fmt.Sprintf("'%s' is undefined", name), Hint: func() string {
			return cmp.Or(s.suggest(name), "Set it in the inventory or with -e, or give it a default.")
		}}
	}
	return &value.Undefined{Variable: name, Message: fmt.Sprintf("unknown variable %q", name), Hint: func() string {
		if declared != nil {
			return "It has no default, so set it in the inventory or with -e. " + declared.Description
		}
		if head, _, dashed := strings.Cut(name, "-"); dashed && slices.Contains(s.Names(), head) {
			return "A name may hold a dash; to subtract, put spaces around it."
		}
		if near := s.suggest(name); near != "" {
			return near
		}
		if name == strings.ToUpper(name) {
			return fmt.Sprintf("For a shell variable, write $%s or $${%s}.", name, name)
		}
		return "Set it in the inventory or with -e, or guard it with defined()."
	}}
}

// suggest has only the names that are near put in order, since most such errors are caught and never shown.
func (s *Scope) suggest(name string) string {
	return source.Suggest(name, s.NamesWhere(func(other string) bool { return source.Suggest(name, []string{other}) != "" }))
}

// Names lists the variables that are defined.
func (s *Scope) Names() []string { return s.NamesWhere(func(string) bool { return true }) }

// NamesWhere is Names for those that are wanted.
func (s *Scope) NamesWhere(wanted func(name string) bool) []string {
	s.recording.spoil()
	names := s.source.NamesWhere(wanted)
	for name := range s.bound {
		if wanted(name) {
			names = append(names, name)
		}
	}
	return names
}

// Resolve evaluates a definition that is no variable, such as a local.
func (s *Scope) Resolve(name string, definition *value.Node) (value.Value, error) {
	mode := keepDrawn
	if definition.Form == value.TemplateForm {
		mode = drawAnew
	}
	return s.ask(name, definition, func() (value.Value, error) { return s.resolve(name, definition, nil, mode) })
}

func (s *Scope) resolve(name string, node *value.Node, declared *Variable, mode drawing) (value.Value, error) {
	if node.Form == value.LiteralForm && declared == nil && !node.Secret {
		return node.Raw(), nil
	}
	key := cacheKey{name, node}
	if known, ok := s.cached(key, mode); ok {
		return known.value, known.err
	}
	t := s.trail
	outerVaries, draws, withheld := t.varies, t.draws, t.withheld
	t.varies = false
	v, err := s.evaluate(name, node, declared)
	result := outcome{value: v, err: err, drawn: t.draws != draws}
	isFinal := t.withheld == withheld && !errors.Is(err, value.ErrCycle) && t.ctx.Err() == nil
	if isFinal && result.serves(mode) {
		s.cache(key, result)
	}
	t.varies = t.varies || outerVaries
	return v, err
}

func (o outcome) serves(mode drawing) bool { return !o.drawn || mode == keepDrawn }

func (s *Scope) cached(key cacheKey, mode drawing) (outcome, bool) {
	if known, ok := s.shared[key]; ok {
		return known, true
	}
	known, ok := s.own[key]
	if !ok || !known.serves(mode) {
		return outcome{}, false
	}
	s.trail.varies = true
	if known.drawn {
		s.trail.noteDraw()
	}
	return known, true
}

func (s *Scope) cache(key cacheKey, result outcome) {
	switch {
	case !s.trail.varies:
		s.shared[key] = result
	case s.own == nil:
		s.own = map[cacheKey]outcome{key: result}
	default:
		s.own[key] = result
	}
}

func (s *Scope) evaluate(name string, node *value.Node, declared *Variable) (value.Value, error) {
	next := link{name: name}
	if s.trail.others[s.source.Hostname()] == s {
		next.host = s.source.Hostname()
	}
	if err := s.enter(next, node.Where); err != nil {
		return value.Null(), err
	}
	defer s.leave()
	if declared != nil {
		declared.Hide(node, s.env.Secrets)
	}
	v, err := s.keepingOmit(node)
	if err == nil && node.Form != value.LiteralForm && v.TooLarge() {
		err = source.At(node.Where, value.ErrTooLarge)
	}
	if err != nil || declared == nil {
		return v, err
	}
	v = declared.Type.ReadTexts(v, s.spelt)
	return declared.Type.Conform(declared.mark(v, s.env.Secrets), name, node.Where)
}

// IsInVariable is also true in a template file, whose result is a text in any case.
func (s *Scope) IsInVariable() bool { return len(s.trail.chain) > 0 }

// link is a variable or a template that is being evaluated. host is set for one that was reached through hostvars.
type link struct{ host, name string }

func (l link) String() string {
	if l.host == "" {
		return l.name
	}
	return "hostvars[" + l.host + "]." + l.name
}

func (s *Scope) enter(next link, where source.Position) error {
	t := s.trail
	if t.ctx.Err() != nil {
		return source.At(where, context.Cause(t.ctx))
	}
	t.evaluations++
	if t.evaluations > maxEvaluations || len(t.chain) >= maxChain {
		return &source.Problem{Summary: "Variables refer to each other too deeply", Where: where, Cause: value.ErrCycle,
			Detail: fmt.Sprintf("The limit is a chain of %d, and %d look-ups in one step.", maxChain, maxEvaluations)}
	}
	if at := slices.Index(t.chain, next); at >= 0 {
		cycle := ""
		for _, earlier := range t.chain[at:] {
			cycle += earlier.String() + " -> "
		}
		return &source.Problem{Summary: "A value is defined in terms of itself", Where: where, Cause: value.ErrCycle,
			Detail: cycle + next.String()}
	}
	t.chain = append(t.chain, next)
	return nil
}

func (s *Scope) leave() { s.trail.chain = s.trail.chain[:len(s.trail.chain)-1] }

// Derive passes the secret mark on from the inputs of an operation to its result.
func (s *Scope) Derive(result value.Value, inputs ...value.Value) value.Value {
	return s.env.Secrets.Derive(result, inputs...)
}

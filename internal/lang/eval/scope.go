package eval

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

const (
	maxChain       = 100
	maxEvaluations = 1_000_000
)

// Scope evaluates each variable at most once. It lives for one step, on one goroutine.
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
}

// trail is the evaluation that is under way. The scopes that hostvars opens share it, so that a cycle through them is seen.
type trail struct {
	chain       []string
	evaluations int
	others      map[string]*Scope
	// varies says that the value being worked out has read something that may differ for the next item.
	varies bool
	// lastCondition is what Holds was last asked.
	lastCondition *value.Node
	// volatiles counts the looks at files and the like, and weight what has been read. Both only grow.
	volatiles, weight int
	underWay          []*recording
}

// Scope starts an evaluation. varying lists the names that will differ between the scopes that With makes from it.
func (e *Env) Scope(from Source, varying ...string) *Scope {
	return &Scope{env: e, source: from, varying: varying, shared: map[cacheKey]outcome{}, trail: &trail{}}
}

// Again returns the scope as it is for another try, in which files are read anew.
func (s *Scope) Again() *Scope {
	s.recording.spoil()
	return &Scope{env: s.env, source: s.source, bound: s.bound, varying: s.varying, shared: s.shared, trail: &trail{}}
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
			s.varying, s.shared = append(slices.Clip(s.varying), name), map[cacheKey]outcome{}
		}
	}
	s.bound = bound
}

// From returns a scope with the same variables on top, but another source below them.
func (s *Scope) From(other Source) *Scope {
	s.recording.spoil()
	inner := s.env.Scope(other, s.varying...)
	inner.bound = s.bound
	return inner
}

// Volatile says that the value being worked out may differ each time, as one that is random or read from a file does.
func (s *Scope) Volatile() {
	s.trail.varies = true
	s.trail.volatiles++
	s.source.Volatile()
}

// CannotRun passes on the use of a plug-in that we do not have.
func (s *Scope) CannotRun(problems source.Problems) {
	s.recording.spoil()
	s.source.CannotRun(problems)
}

// Variable returns a variable's value. The error wraps *value.Undefined when there is none.
func (s *Scope) Variable(name string) (value.Value, error) {
	return s.ask(name, nil, func() (value.Value, error) { return s.variable(name) })
}

func (s *Scope) variable(name string) (value.Value, error) {
	if slices.Contains(s.varying, name) {
		s.trail.varies = true
	}
	if v, ok := s.bound[name]; ok {
		return v, nil
	} else if name == "hostvars" {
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
	if node == nil {
		return value.Null(), s.undefined(name, declared)
	}
	return s.resolve(name, node, declared)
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
			return cmp.Or(source.Suggest(name, s.Names()), "Set it in the inventory or with -e, or give it a default.")
		}}
	}
	return &value.Undefined{Variable: name, Message: fmt.Sprintf("unknown variable %q", name), Hint: func() string {
		if declared != nil {
			return "It has no default, so set it in the inventory or with -e. " + declared.Description
		}
		if head, _, dashed := strings.Cut(name, "-"); dashed && slices.Contains(s.Names(), head) {
			return "A name may hold a dash; to subtract, put spaces around it."
		}
		if near := source.Suggest(name, s.Names()); near != "" {
			return near
		}
		if name == strings.ToUpper(name) {
			return fmt.Sprintf("For a shell variable, write $%s or $${%s}.", name, name)
		}
		return "Set it in the inventory or with -e, or guard it with defined()."
	}}
}

// Names lists the variables that are defined.
func (s *Scope) Names() []string {
	s.recording.spoil()
	return slices.AppendSeq(s.source.Names(), maps.Keys(s.bound))
}

// Resolve evaluates a definition that is no variable, such as a local.
func (s *Scope) Resolve(name string, definition *value.Node) (value.Value, error) {
	return s.ask(name, definition, func() (value.Value, error) { return s.resolve(name, definition, nil) })
}

func (s *Scope) resolve(name string, node *value.Node, declared *Variable) (value.Value, error) {
	if node.Form == value.LiteralForm && declared == nil && !node.Secret {
		return node.Raw(), nil
	}
	key := cacheKey{name, node}
	if known, ok := s.shared[key]; ok {
		return known.value, known.err
	} else if known, ok := s.own[key]; ok {
		s.trail.varies = true
		return known.value, known.err
	}
	outer := s.trail.varies
	s.trail.varies = false
	v, err := s.evaluate(name, node, declared)
	switch {
	case errors.Is(err, value.ErrCycle):
	case !s.trail.varies:
		s.shared[key] = outcome{v, err}
	case s.own == nil:
		s.own = map[cacheKey]outcome{key: {v, err}}
	default:
		s.own[key] = outcome{v, err}
	}
	s.trail.varies = s.trail.varies || outer
	return v, err
}

func (s *Scope) evaluate(name string, node *value.Node, declared *Variable) (value.Value, error) {
	link := name
	if s.trail.others[s.source.Hostname()] == s {
		link = "hostvars[" + s.source.Hostname() + "]." + name
	}
	if err := s.enter(link, node.Where); err != nil {
		return value.Null(), err
	}
	defer s.leave()
	if declared != nil {
		declared.Hide(node, s.env.Secrets)
	}
	v, err := s.Node(node)
	if err == nil && node.Form != value.LiteralForm && v.TooLarge() {
		err = source.At(node.Where, value.ErrTooLarge)
	}
	if err != nil || declared == nil {
		return v, err
	}
	return declared.Type.Conform(declared.mark(v, s.env.Secrets), name, node.Where)
}

func (s *Scope) enter(name string, where source.Position) error {
	t := s.trail
	t.evaluations++
	if t.evaluations > maxEvaluations || len(t.chain) >= maxChain {
		return &source.Problem{Summary: "Variables refer to each other too deeply", Where: where, Cause: value.ErrCycle,
			Detail: fmt.Sprintf("The limit is a chain of %d, and %d look-ups in one step.", maxChain, maxEvaluations)}
	}
	if at := slices.Index(t.chain, name); at >= 0 {
		return &source.Problem{Summary: "A value is defined in terms of itself", Where: where, Cause: value.ErrCycle,
			Detail: strings.Join(append(slices.Clone(t.chain[at:]), name), " -> ")}
	}
	t.chain = append(t.chain, name)
	return nil
}

func (s *Scope) leave() { s.trail.chain = s.trail.chain[:len(s.trail.chain)-1] }

// Derive passes the secret mark on from the inputs of an operation to its result.
func (s *Scope) Derive(result value.Value, inputs ...value.Value) value.Value {
	return s.env.Secrets.Derive(result, inputs...)
}

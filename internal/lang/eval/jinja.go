package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Func is an expression that Go code works out.
type Func struct {
	At source.Position
	Do func(*Scope) (value.Value, error)
}

// Eval needs a *Scope.
func (f Func) Eval(scope value.Scope) (value.Value, error) {
	v, err := f.Do(scope.(*Scope))
	if errors.Is(err, value.ErrUnknown) {
		return value.Unknown(), nil
	}
	if err != nil {
		return value.Null(), source.At(f.At, err)
	}
	return v, nil
}

// Where is At.
func (f Func) Where() source.Position { return f.At }

// Mentions is empty: the front end notes the words of a whole file.
func (Func) Mentions() []string { return nil }

// Node wraps the expression as a definition.
func (f Func) Node() *value.Node {
	return &value.Node{Form: value.ExpressionForm, Expr: f, Where: f.At}
}

// Constant is an expression with one value.
func Constant(v value.Value, where source.Position) value.Expression {
	return Func{where, func(*Scope) (value.Value, error) { return v, nil }}
}

// Written is a definition as an expression.
func Written(node *value.Node) value.Expression {
	return Func{node.Where, func(s *Scope) (value.Value, error) { return s.Node(node) }}
}

// Warnf is Warn for a message.
func (s *Scope) Warnf(where source.Position, summary, detail string, args ...any) {
	s.Warn(source.Warnf(where, summary, detail, args...))
}

// Bare evaluates Jinja that has no {{ }} around it, as when and debug's var do.
// If it is one {{ }} as a whole and that gives a text, the text is the expression.
func (s *Scope) Bare(node *value.Node) (value.Value, error) {
	text := strings.TrimSpace(node.Value.AsString())
	switch {
	case node.Form == value.ExpressionForm:
		v, err := s.Node(node)
		return s.indirect(v, node.Where, err)
	case !node.Value.IsString() || node.Form == value.EncryptedForm:
		return s.Node(node)
	case node.Form != value.TemplateForm || !IsAllTemplate(text) && s.env.jinja.IsExpression(text):
		return s.env.jinja.Expression(text, node.Where, s)
	case !IsAllTemplate(text) && !s.Dialect().IsOlder():
		s.Warnf(node.Where, "An expression has {{ }} inside it", "Ansible 2.19 and later refuse that. Write the variable without the braces.")
	}
	v, err := s.env.jinja.Value(text, node.Where, s)
	return s.indirect(v, node.Where, err)
}

// Computed wraps a value for Bare and Holds, which take a text as an expression that the run has made.
func Computed(v value.Value, where source.Position) *value.Node {
	return &value.Node{Form: value.ExpressionForm, Expr: Constant(v, where), Where: where}
}

// indirect evaluates a text that the run has made. It may come from a host, so it must not be able to run anything here.
func (s *Scope) indirect(v value.Value, where source.Position, err error) (value.Value, error) {
	text := strings.TrimSpace(v.AsString())
	if err != nil || text == "" {
		return v, err
	}
	result, err := s.env.jinja.Expression(text, where, inert{s})
	if err != nil && v.HasSecret() {
		return value.Null(), errWithSecret
	}
	return result, err
}

// inert is a scope whose lookups, and functions that read files, are errors.
type inert struct{ *Scope }

func (i inert) Read(name string) (v value.Value, volatile bool, err error) {
	if name == "lookup" || name == "query" || name == "q" {
		return value.Null(), false, errors.New("an expression that is made during the run cannot use a lookup. Write it without {{ }}")
	}
	return i.Scope.Read(name)
}

func (i inert) Function(name string) (value.Func, bool) {
	fn, ok := i.Scope.Function(name)
	return fn, ok && name != "lookup" && !slices.Contains(scopeFunctionNames(), name)
}

// IsAllTemplate reports whether a text starts and ends with Jinja's delimiters.
func IsAllTemplate(text string) bool {
	const shortest = 4
	text = strings.TrimSpace(text)
	return len(text) >= shortest && slices.Contains([]string{"{{", "{%", "{#"}, text[:2]) &&
		slices.Contains([]string{"}}", "%}", "#}"}, text[len(text)-2:])
}

// Holds evaluates one of Ansible's conditions. The error is value.ErrUnknown when it cannot be told yet.
func (s *Scope) Holds(node *value.Node) (bool, error) {
	if node.IsNull() || node.Value.IsString() && strings.TrimSpace(node.Value.AsString()) == "" {
		if !s.Dialect().IsOlder() {
			s.Warnf(node.Where, "An empty condition counts as true", "Ansible 2.19 and later refuse it. Remove it.")
		}
		return true, nil
	}
	v, err := s.Bare(node)
	s.trail.lastCondition = node
	if err != nil || v.Kind() == value.BoolKind {
		return v.IsTrue(), err
	}
	if !v.IsKnown() {
		return false, value.ErrUnknown
	}
	if s.Dialect().IsOlder() {
		return s.holdsInOlder(v, node.Where)
	}
	return s.holdsInCurrent(v, node)
}

// holdsInCurrent takes a condition that is no boolean, which Ansible refuses, where its meaning is plain.
func (s *Scope) holdsInCurrent(v value.Value, node *value.Node) (bool, error) {
	if spelt, err := v.ToBool(); v.IsString() && err == nil && !spelt && v.AsString() != "" && !python.IsFormerBool(v) {
		return false, source.Errorf(node.Where, "A condition is a string, not true or false",
			"It is the text %s, which would count as true. Add | bool.", v.Shown())
	}
	if python.IsFormerBool(v) {
		s.Warnf(node.Where, "A condition is a string, not true or false", "It counts as what it spells, as before Ansible 2.19. Add | bool.")
		return v.ToBool()
	}
	yes, err := python.Truth(v)
	if err == nil {
		s.Warnf(node.Where, "A condition is "+v.Describe()+", not true or false",
			"It holds unless that is empty or zero, as before Ansible 2.19. Add | bool, or | length > 0.")
	}
	return yes, err
}

// LastFalse returns, right after conditions have come out false, the one that did.
func (s *Scope) LastFalse() *value.Node { return s.trail.lastCondition }

// Lookup runs a lookup for with_NAME. first_found searches the folder kind, and passes over the terms that are undefined.
func (s *Scope) Lookup(name, kind string, terms *value.Node) (value.Value, error) {
	if terms.Form == value.TemplateForm {
		terms = value.TextNode(strings.TrimSpace(terms.Value.AsString()), terms.Where)
	}
	var scope jinja.Scope = s
	evaluate := s.keepingOmit
	if jinja.ShortName(name) == "first_found" {
		scope, evaluate = searching{s, kind}, s.firstFoundTerms
	}
	v, err := evaluate(terms)
	if err != nil || !v.IsKnown() {
		return v, err
	}
	if s.source.Templating().IsOlder() {
		v = s.olderTerms(jinja.ShortName(name), v)
	}
	if !v.IsList() {
		v = value.List(v)
	}
	return s.env.jinja.With(name, v.Items(), terms.Where, scope)
}

// firstFoundTerms evaluates each term once, and leaves out those that are undefined.
func (s *Scope) firstFoundTerms(terms *value.Node) (value.Value, error) {
	if len(terms.Items) > 0 {
		return s.definedParts(terms)
	}
	v, err := s.Node(terms)
	if value.IsUndefined(err) {
		return s.definedParts(terms)
	}
	return v, err
}

func (s *Scope) definedParts(node *value.Node) (value.Value, error) {
	if name := strings.Trim(node.Value.AsString(), "{} "); IsAllTemplate(node.Value.AsString()) && s.Definition(name) != nil {
		node = s.Definition(name)
	}
	return node.Build(func(leaf *value.Node) (value.Value, error) {
		v, err := s.leaf(leaf)
		if leaf != node && value.IsUndefined(err) {
			return value.Omitted(), nil
		}
		return v, err
	})
}

// searching is a scope whose "files" are in another folder.
type searching struct {
	*Scope
	kind string
}

func (s searching) Dirs(kind string) []string {
	if kind == "files" {
		kind = s.kind
	}
	return s.Scope.Dirs(kind)
}

func (e *Env) isFunction(name string) bool {
	return e.functions[name] != nil || slices.Contains(scopeFunctionNames(), name)
}

// MissingPlugins finds the filters, tests and lookups in a definition that cannot run. bare is for conditions.
func (e *Env) MissingPlugins(node *value.Node, bare bool) (problems source.Problems) {
	node.Walk(func(leaf *value.Node) {
		text := leaf.Value.AsString()
		if isBare := bare && leaf.Value.IsString() && !IsAllTemplate(text); isBare || leaf.Form == value.TemplateForm {
			problems = append(problems, e.jinja.MissingPlugins(text, isBare, leaf.Where, e.isFunction)...)
		}
	})
	return problems
}

// CheckLookup returns the error that using a lookup would give.
func (e *Env) CheckLookup(name string) error { return e.jinja.CheckPlugin("lookup", name, nil) }

// HasSinceFound reports whether a problem of MissingPlugins is gone, since a role has brought the plug-in.
func (e *Env) HasSinceFound(problem *source.Problem) bool { return e.jinja.HasSinceFound(problem) }

// UsePlugins adds the filters, tests and lookups that are written in Python. It belongs before anything is parsed.
func (e *Env) UsePlugins(plugins jinja.Plugins) { e.jinja.UsePlugins(plugins) }

// Package expr evaluates variables and HCL expressions: lazily, strictly, and with declared types.
package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/render"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

const (
	maxChain       = 100
	maxEvaluations = 1_000_000
)

// Env is what all scopes of one run share.
type Env struct {
	Files     *source.Files
	Vault     *vault.Keyring
	Secrets   *secret.Set
	Renderer  *render.Renderer
	functions map[string]funcs.Func
}

// NewEnv returns an environment with no secrets yet.
func NewEnv(files *source.Files, keyring *vault.Keyring) *Env {
	functions := funcs.Table()
	return &Env{Files: files, Vault: keyring, Secrets: &secret.Set{}, Renderer: render.New(files, functions), functions: functions}
}

// Source says what each name is defined as, for one host at one point of a playbook.
type Source interface {
	// Host is the host's inventory name.
	Host() string
	// Definition returns the definition that wins, or nil.
	Definition(name string) (*value.Node, error)
	// Declaration returns the variable block for name, or nil.
	Declaration(name string) *Variable
	// Names lists what is defined.
	Names() []string
	// Hosts and Other give hostvars. Other returns nil for an unknown host.
	Hosts() []string
	Other(host string) Source
	// Dirs lists where to look for "templates" or "files".
	Dirs(kind string) []string
	// UseImage hears of each call to image().
	UseImage(original, rewritten string)
}

// Scope evaluates each variable at most once. It lives for one step, on one goroutine.
type Scope struct {
	env    *Env
	source Source
	cache  map[string]outcome
	trail  *trail
	// extra shadows the source; it is set only for templatefile's own variables.
	extra   map[string]cty.Value
	context *hcl.EvalContext
}

type outcome struct {
	value cty.Value
	err   error
}

// trail is shared with the scopes that hostvars opens, so that a cycle through them is seen.
type trail struct {
	chain       []string
	evaluations int
	others      map[string]*Scope
}

// Scope starts an evaluation.
func (e *Env) Scope(from Source) *Scope { return &Scope{env: e, source: from, trail: &trail{}} }

var errCycle = errors.New("cycle")

func (s *Scope) enter(name string, where hcl.Range) error {
	t := s.trail
	t.evaluations++
	if t.evaluations > maxEvaluations || len(t.chain) >= maxChain {
		return &source.Problem{Summary: "Variables refer to each other too deeply", Where: where, Cause: errCycle,
			Detail: fmt.Sprintf("The limit is a chain of %d, and %d look-ups in one step.", maxChain, maxEvaluations)}
	}
	if at := slices.Index(t.chain, name); at >= 0 {
		return &source.Problem{Summary: "A value is defined in terms of itself", Where: where, Cause: errCycle,
			Detail: strings.Join(append(slices.Clone(t.chain[at:]), name), " -> ")}
	}
	t.chain = append(t.chain, name)
	return nil
}

func (s *Scope) leave() { s.trail.chain = s.trail.chain[:len(s.trail.chain)-1] }

// Variable returns a variable's value. The error wraps *value.Undefined when there is none.
func (s *Scope) Variable(name string) (cty.Value, error) {
	if v, ok := s.extra[name]; ok {
		return v, nil
	}
	if known, ok := s.cache[name]; ok {
		return known.value, known.err
	}
	if name == "hostvars" {
		return value.LazyVal(hostvars{s}), nil
	}
	node, err := s.source.Definition(name)
	if err != nil {
		return cty.NilVal, err
	}
	declared := s.source.Declaration(name)
	if node.IsNull() && declared != nil && declared.Default != nil {
		node = declared.Default
	}
	if node == nil {
		return cty.NilVal, s.undefined(name, declared)
	}
	if node.Form == value.Literal && declared == nil && !node.Secret {
		return node.Value, nil
	}
	v, err := s.resolve(name, node, declared)
	if !errors.Is(err, errCycle) {
		if s.cache == nil {
			s.cache = map[string]outcome{}
		}
		s.cache[name] = outcome{v, err}
	}
	return v, err
}

func (s *Scope) undefined(name string, declared *Variable) error {
	return &value.Undefined{Variable: name, Message: fmt.Sprintf("unknown variable %q", name), Hint: func() string {
		if declared != nil {
			return "It has no default, so set it in the inventory or with -e. " + declared.Description
		}
		if head, _, dashed := strings.Cut(name, "-"); dashed && slices.Contains(s.source.Names(), head) {
			return "A name may hold a dash; to subtract, put spaces around it."
		}
		if near := source.Suggest(name, s.source.Names()); near != "" {
			return near
		}
		if name == strings.ToUpper(name) {
			return fmt.Sprintf("For a shell variable, write $%s or $${%s}.", name, name)
		}
		return "Set it in the inventory or with -e, or guard it with defined()."
	}}
}

func (s *Scope) resolve(name string, node *value.Node, declared *Variable) (cty.Value, error) {
	link := name
	if s.trail.others[s.source.Host()] == s {
		link = "hostvars[" + s.source.Host() + "]." + name
	}
	if err := s.enter(link, node.Range()); err != nil {
		return cty.NilVal, err
	}
	defer s.leave()
	if declared != nil {
		declared.Hide(node, s.env.Secrets)
	}
	v, err := s.Node(node)
	if err == nil && node.Form != value.Literal && value.TooLarge(v) {
		err = source.At(node.Range(), value.ErrTooLarge)
	}
	if err != nil || declared == nil {
		return v, err
	}
	declared.hide(v, s.env.Secrets)
	return declared.conform(v, node)
}

// Node evaluates a definition.
func (s *Scope) Node(node *value.Node) (cty.Value, error) {
	return node.Build(func(leaf *value.Node) (cty.Value, error) {
		v, err := s.leaf(leaf)
		if err == nil && (leaf.Secret || leaf.Form == value.Encrypted) {
			s.env.Secrets.AddValue(v)
		}
		return v, err
	})
}

func (s *Scope) leaf(leaf *value.Node) (cty.Value, error) {
	switch leaf.Form {
	case value.Template:
		return s.env.Renderer.Value(leaf.Value.AsString(), leaf.Range(), s)
	case value.Expression:
		return s.Eval(leaf.Expr)
	case value.Encrypted:
		plain, err := s.env.Vault.Decrypt([]byte(leaf.Value.AsString()))
		return cty.StringVal(string(plain)), source.At(leaf.Range(), err).Err()
	}
	return leaf.Value, nil
}

// Eval evaluates an expression that came from Parse.
func (s *Scope) Eval(e hcl.Expression) (cty.Value, error) {
	if s.context == nil {
		s.context = &hcl.EvalContext{Variables: map[string]cty.Value{scopeKey: cty.CapsuleVal(scopeType, s)}}
	}
	v, diags := e.Value(s.context)
	if diags.HasErrors() {
		// Without Unique, one mistake would double with each variable that uses the last one twice.
		return cty.NilVal, source.At(e.Range(), diags).Unique()
	}
	return v, nil
}

// Condition evaluates e as true or false. The error is value.ErrUnknown when it cannot be told yet.
func (s *Scope) Condition(e hcl.Expression) (bool, error) {
	v, err := s.Eval(e)
	if err != nil {
		return false, err
	}
	if !v.IsKnown() {
		return false, value.ErrUnknown
	}
	yes, err := value.Bool(v)
	if err != nil && value.IsString(v) {
		return false, source.Errorf(e.Range(), "A condition must be true or false",
			"This is the text %s. Write the expression without quotes or braces.", value.JSON(v))
	}
	return yes, source.At(e.Range(), err).Err()
}

// Template renders a template file, found by the playbook's search path.
func (s *Scope) Template(name string) ([]byte, error) {
	dirs := s.source.Dirs("templates")
	file, err := s.env.Files.Find(dirs, name)
	if err != nil {
		return nil, err
	}
	if err := s.enter(file, source.Line(file, 0)); err != nil {
		return nil, err
	}
	defer s.leave()
	return s.env.Renderer.File(file, dirs, s)
}

package jinja

import (
	"context"
	"errors"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// The limits of one rendering, which docs/guarantees.md states.
const (
	maxDepth     = 100
	maxCalls     = 100_000
	maxLoopItems = 1_000_000
)

// run is the state of one rendering.
//
// An error travels in one of two ways, as in Ansible. That of a missing name, a filter or a call is a python.Failure: a value,
// which counts only if it is used. Using one, or an operator that fails, sets err, and nothing more is done.
type run struct {
	*Renderer
	scope   Scope
	dialect Dialect
	// keepsText stops an older dialect from reading a rendered text back, as in a template file.
	keepsText bool
	// template is the one whose nodes are being evaluated, and root the one that was asked for.
	template, root *template
	err            error
	// overLimit says that err cannot be put off as a failure.
	overLimit bool
	variables map[string]value.Value
	// drawn holds the volatile variables, which keep their values within one text.
	drawn map[drawnKey]value.Value
	files map[string]*template
	changes
	// guessing is set in a branch that an unknown value chose. missing holds the variables that such branches lack.
	guessing bool
	missing  source.Problems
	// inCondition says that a string in the expression may itself have {{ }}, which Ansible still allows in when.
	inCondition bool
	// inLoop says that a loop is under way that other hosts may share, with all loops inside it.
	inLoop bool
	// chain is the files that include each other.
	chain                            []string
	depth, calls, loopItems, printed int
}

// start takes nil for a run that is only asked which filters and tests there are.
func (r *Renderer) start(scope Scope) *run {
	if scope == nil {
		return &run{Renderer: r}
	}
	return &run{Renderer: r, scope: scope, dialect: scope.Dialect()}
}

// nested runs a macro, an include or a recursive loop, whose nodes are those of t.
func (r *run) nested(at syntax.At, t *template, body func()) {
	r.depth++
	r.calls++
	switch outer := r.template; {
	case r.stopped(at):
	case r.depth > maxDepth && len(r.chain) > maxDepth/2:
		r.exceed(at, "templates include each other in a cycle, or too deeply: %s", lastCycle(r.chain))
	case r.depth > maxDepth:
		r.exceed(at, "macros, includes or loops call each other more than %d deep", maxDepth)
	case r.calls > maxCalls:
		r.exceed(at, "the template is over the limit of %d macro calls and includes", maxCalls)
	default:
		r.template = t
		body()
		r.template = outer
	}
	r.depth--
}

// stopped ends the rendering if its context has ended. A template cannot catch that error.
func (r *run) stopped(at syntax.At) bool {
	ctx := r.scope.Context()
	if ctx.Err() == nil {
		return false
	}
	r.exceed(at, "%w", context.Cause(ctx))
	return true
}

func lastCycle(chain []string) string {
	start := len(chain) - 2
	for start > 0 && chain[start] != chain[len(chain)-1] {
		start--
	}
	return strings.Join(chain[start:], " -> ")
}

// guess runs a branch that the real run may never take. Only a missing variable that the template does not expect is noted.
// A limit that only guessing reaches, such as the depth of a macro that an unknown value would stop, is no error either.
func (r *run) guess(branch func()) {
	if r.err != nil {
		return
	}
	outer := r.guessing
	r.guessing = true
	branch()
	r.guessing = outer
	if r.err == nil || r.overLimit && outer {
		return
	}
	var undefined *value.Undefined
	failure := r.place(0, r.err)
	if errors.As(failure, &undefined) && undefined.Variable != "" && !failure.template.Guarded[undefined.Variable] {
		r.missing = append(r.missing, failure.problems()...)
	}
	r.err, r.overLimit = nil, false
}

// evaluate renders a template, and turns what it came to into data.
func (r *run) evaluate(t *template) (result value.Value, err error) {
	defer func() {
		// One template must not end a run that is changing other hosts.
		if fault := recover(); fault != nil {
			err = source.Errorf(t.where, "The template met a fault in runner", "Please report it: %v.", fault)
		}
	}()
	result = r.render(t, &frame{})
	if r.err == nil {
		result = r.finalize(result)
	}
	if r.err != nil {
		return value.Null(), r.place(0, r.err).problems()
	}
	return result, nil
}

func (r *run) finalize(result value.Value) value.Value {
	if python.IsOmit(result) || result.AsString() == r.omitText.AsString() {
		return value.Omitted()
	}
	result, err := asDataWithTuples(result)
	if err != nil {
		r.fail(0, err)
	}
	// From 2.19 on, tuples become lists only where a task takes the value.
	if r.dialect.IsOlder() || !r.scope.IsInVariable() {
		result = result.WithoutTuples()
	}
	if r.cells != nil {
		// A copy has an address of its own, which no other rendering takes for that of the variable it was made from.
		result = result.MapLeaves(func(leaf value.Value) value.Value { return leaf })
	}
	return result
}

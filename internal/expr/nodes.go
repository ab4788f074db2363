package expr

import (
	"errors"
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/render"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// These nodes replace HCL's own where those would evaluate eagerly or insist on one type.

// scopeKey cannot be written as a name, so no expression can reach the scope itself.
const scopeKey = "<scope>"

var scopeType = cty.Capsule("scope", reflect.TypeFor[Scope]())

func local(ctx *hcl.EvalContext, name string) (cty.Value, bool) {
	for ; ctx != nil; ctx = ctx.Parent() {
		if v, ok := ctx.Variables[name]; ok {
			return v, true
		}
	}
	return cty.NilVal, false
}

func scopeOf(ctx *hcl.EvalContext) (*Scope, error) {
	if v, ok := local(ctx, scopeKey); ok {
		return v.EncapsulatedValue().(*Scope), nil
	}
	return nil, errors.New("variables and functions cannot be used here")
}

func failed(e hcl.Expression, err error) (cty.Value, hcl.Diagnostics) {
	return cty.DynamicVal, source.At(e.Range(), err).Diagnostics()
}

type step struct {
	key hclsyntax.Expression
	of  string
}

type pathExpr struct {
	hclsyntax.Expression
	root  string
	base  hclsyntax.Expression
	steps []step
}

func (e *pathExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.start(ctx)
	for _, s := range e.steps {
		if diags.HasErrors() {
			break
		}
		var key cty.Value
		key, diags = s.key.Value(ctx)
		if diags.HasErrors() {
			return cty.DynamicVal, diags
		}
		var err error
		if v, err = value.Step(v, key, s.of); err != nil {
			return failed(e, err)
		}
	}
	return value.Force(v), diags
}

func (e *pathExpr) start(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.base != nil {
		return e.base.Value(ctx)
	}
	v, ok := local(ctx, e.root)
	if ok {
		return v, nil
	}
	scope, err := scopeOf(ctx)
	if err == nil {
		v, err = scope.Variable(e.root)
	}
	if err != nil {
		return failed(e, err)
	}
	return v, nil
}

// truthExpr takes "yes" and "False", as INI files and -e give them.
type truthExpr struct{ hclsyntax.Expression }

func (e *truthExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return truth(e.Expression, ctx)
}

func truth(e hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.Value(ctx)
	if diags.HasErrors() || !v.IsKnown() {
		return cty.UnknownVal(cty.Bool), diags
	}
	yes, err := value.Bool(v)
	if err != nil {
		return failed(e, err)
	}
	return cty.BoolVal(yes), nil
}

// guess evaluates a branch that the real run may not take. Only a missing variable is reported from it.
func guess(diags hcl.Diagnostics) hcl.Diagnostics {
	var kept source.Problems
	for _, p := range source.At(hcl.Range{}, diags) {
		var undefined *value.Undefined
		if errors.As(p, &undefined) && undefined.Variable != "" {
			guessed := *p
			guessed.Cause = render.Uncertain{Err: undefined}
			kept = append(kept, &guessed)
		}
	}
	return kept.Diagnostics()
}

// textExpr measures the parts of a string before it joins them.
type textExpr struct{ *hclsyntax.TemplateExpr }

func (e *textExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var all hcl.Diagnostics
	size := 0
	evaluated := hclsyntax.TemplateExpr{SrcRange: e.SrcRange, Parts: make([]hclsyntax.Expression, len(e.Parts))}
	for i, part := range e.Parts {
		v, diags := part.Value(ctx)
		all = append(all, diags...)
		if value.IsString(v) {
			size += len(v.AsString())
		}
		if size > value.MaxSize {
			return failed(e, value.ErrTooLarge)
		}
		evaluated.Parts[i] = &hclsyntax.LiteralValueExpr{Val: v, SrcRange: part.Range()}
	}
	if all.HasErrors() {
		return cty.UnknownVal(cty.String), all
	}
	return evaluated.Value(nil)
}

type choiceExpr struct{ *hclsyntax.ConditionalExpr }

func (e *choiceExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition, diags := truth(e.Condition, ctx)
	switch {
	case diags.HasErrors():
		return cty.DynamicVal, diags
	case !condition.IsKnown():
		_, inTrue := e.TrueResult.Value(ctx)
		_, inFalse := e.FalseResult.Value(ctx)
		return cty.DynamicVal, guess(append(inTrue, inFalse...))
	case condition.True():
		return e.TrueResult.Value(ctx)
	}
	return e.FalseResult.Value(ctx)
}

type logicExpr struct{ *hclsyntax.BinaryOpExpr }

func (e *logicExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual {
		left, inLeft := e.LHS.Value(ctx)
		right, inRight := e.RHS.Value(ctx)
		if diags := append(inLeft, inRight...); diags.HasErrors() || !left.IsWhollyKnown() || !right.IsWhollyKnown() {
			return cty.UnknownVal(cty.Bool), diags
		}
		return cty.BoolVal(value.Equal(left, right) == (e.Op == hclsyntax.OpEqual)), nil
	}
	decisive := e.Op == hclsyntax.OpLogicalOr
	left, diags := truth(e.LHS, ctx)
	if diags.HasErrors() || left.IsKnown() && left.True() == decisive {
		return left, diags
	}
	right, diags := truth(e.RHS, ctx)
	if left.IsKnown() || right.IsKnown() && right.True() == decisive {
		return right, diags
	}
	return left, guess(diags)
}

type callExpr struct{ *hclsyntax.FunctionCallExpr }

func (e *callExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.Name == "defined" || e.Name == "can" || e.Name == "try" {
		return e.attempt(ctx)
	}
	var args []cty.Value
	for i, arg := range e.Args {
		v, diags := arg.Value(ctx)
		switch {
		case diags.HasErrors():
			return cty.DynamicVal, diags
		case !e.ExpandFinal || i < len(e.Args)-1:
			args = append(args, v)
		case !v.IsKnown():
			return cty.DynamicVal, nil
		case !value.IsList(v):
			return failed(arg, errors.New("only a list can be expanded with ..."))
		default:
			args = append(args, v.AsValueSlice()...)
		}
	}
	scope, err := scopeOf(ctx)
	if err != nil {
		return failed(e, err)
	}
	fn, _ := scope.Function(e.Name)
	v, err := fn(args, nil)
	if err != nil {
		return failed(e, render.CallError(e.Name, err))
	}
	return v, nil
}

func (e *callExpr) attempt(ctx *hcl.EvalContext) (v cty.Value, diags hcl.Diagnostics) {
	v = value.Null()
	for _, arg := range e.Args {
		v, diags = arg.Value(ctx)
		if !diags.HasErrors() {
			break
		}
	}
	switch {
	case e.Name == "try":
		return v, diags
	case !diags.HasErrors() && !v.IsKnown():
		return cty.UnknownVal(cty.Bool), nil
	case e.Name == "can":
		return cty.BoolVal(!diags.HasErrors()), nil
	case diags.HasErrors() && !value.IsUndefined(source.At(e.Range(), diags)):
		// A value that is there but wrong must never read as "not given".
		return cty.DynamicVal, diags
	}
	return cty.BoolVal(!diags.HasErrors() && !v.IsNull()), nil
}

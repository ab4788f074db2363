package playbook

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/source"
)

func (f *file) variable(block *hclsyntax.Block, into *Variables) {
	body := block.Body
	f.attributes(body, "a variable", "description", "type", "default", "sensitive")
	v := &expr.Variable{
		Name: block.Labels[0], Where: block.DefRange(), Description: strings.TrimSpace(f.word(body, "description")),
		Type: cty.DynamicPseudoType, TypeText: "any",
	}
	if attr := body.Attributes["type"]; attr != nil {
		var diags hcl.Diagnostics
		v.Type, v.TypeDefaults, diags = typeexpr.TypeConstraintWithDefaults(attr.Expr)
		v.TypeText = string(attr.Expr.Range().SliceBytes(f.text))
		f.Problems = append(f.Problems, source.At(attr.SrcRange, diags)...)
	}
	if attr := body.Attributes["default"]; attr != nil {
		v.DefaultText = string(attr.Expr.Range().SliceBytes(f.text))
		v.Default = f.Node(attr.Expr)
	}
	for _, path := range f.names(body, "sensitive") {
		if path == "true" {
			v.Sensitive = append(v.Sensitive, nil)
		} else if path != "false" {
			v.Sensitive = append(v.Sensitive, strings.Split(path, "."))
		}
	}
	for _, inner := range body.Blocks {
		if !f.isOneOf(inner, "a variable", "validation") {
			continue
		}
		f.attributes(inner.Body, "a validation", "condition", "error_message", "loop", "at", "warning")
		rule := expr.Validation{
			Condition: f.expression(inner.Body, "condition"), Message: f.expression(inner.Body, "error_message"),
			Loop: f.expression(inner.Body, "loop"), At: f.expression(inner.Body, "at"), Warning: f.flag(inner.Body, "warning"),
		}
		v.Validations = append(v.Validations, rule)
		if rule.Condition == nil || rule.Message == nil {
			f.Errorf(inner.DefRange(), "A validation needs condition and error_message", "")
		}
	}
	if earlier := into.ByName[v.Name]; earlier != nil && earlier.Where.Filename == v.Where.Filename {
		f.Errorf(block.DefRange(), fmt.Sprintf("The variable %q is declared twice", v.Name), "The other is at %s.",
			source.Place(earlier.Where))
	}
	if into.ByName == nil {
		into.ByName = map[string]*expr.Variable{}
	}
	into.List, into.ByName[v.Name] = append(into.List, v), v
	if f.book != nil && v.Default != nil {
		f.book.Defined[v.Name] = true
	}
}

package hclplaybook

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
)

func (f *file) variable(block *hclsyntax.Block, into *playbook.Variables) {
	body := block.Body
	f.attributes(body, "a variable", "description", "type", "default", "sensitive")
	v := &eval.Variable{
		Name: block.Labels[0], Where: position(block), Description: strings.TrimSpace(f.word(body, "description")),
		TypeText: "any",
	}
	if attr := body.Attributes["type"]; attr != nil {
		v.Type, v.TypeText = f.Type(attr.Expr, f.types), f.typeText(attr.Expr)
	}
	if attr := body.Attributes["default"]; attr != nil {
		v.DefaultText = f.Source(attr.Expr)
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
		if f.isOneOf(inner, "a variable", "validation") {
			v.Validations = append(v.Validations, f.validation(inner))
		}
	}
	if earlier := into.ByName[v.Name]; earlier != nil && earlier.Where.File == v.Where.File {
		f.Errorf(block.DefRange(), fmt.Sprintf("The variable %q is declared twice", v.Name), "The other is at %s.",
			earlier.Where.String())
	}
	if into.ByName == nil {
		into.ByName = map[string]*eval.Variable{}
	}
	into.List = append(into.List, v)
	into.ByName[v.Name] = v
	if f.book != nil && v.Default != nil {
		f.book.Defined[v.Name] = true
	}
}

func (f *file) validation(block *hclsyntax.Block) eval.Validation {
	body := block.Body
	f.attributes(body, "a validation", "condition", "error_message", "loop", "at", "warning")
	rule := eval.Validation{
		Condition: f.expression(body, "condition"), Message: f.expression(body, "error_message"),
		Loop: f.expression(body, "loop"), At: f.expression(body, "at"), Warning: f.flag(body, "warning"),
	}
	if rule.Condition == nil || rule.Message == nil {
		f.Errorf(block.DefRange(), "A validation needs condition and error_message", "")
	}
	return rule
}

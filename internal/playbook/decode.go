package playbook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// file is one HCL file being decoded.
type file struct {
	*Loader
	*expr.Parser
	text []byte
	dir  string
}

// isOneOf checks a block's type and its label.
func (f *file) isOneOf(block *hclsyntax.Block, where string, types ...string) bool {
	labels := 1
	if slices.Contains([]string{"rescue", "always", "validation", "flush_handlers"}, block.Type) {
		labels = 0
	}
	switch {
	case !slices.Contains(types, block.Type):
		hint := source.SuggestOrList(block.Type, types)
		if f.module(block.Type) != nil {
			hint = fmt.Sprintf(`A module goes inside a task: task "name" { %s { … } }.`, block.Type)
		} else if block.Type == "vars" || block.Type == "environment" {
			hint = fmt.Sprintf("Write %s = { … }.", block.Type)
		}
		f.Errorf(block.TypeRange, fmt.Sprintf("Unknown block %q in %s", block.Type, where), "%s", hint)
	case len(block.Labels) != labels && (block.Type != "block" || len(block.Labels) > 1):
		f.Errorf(block.DefRange(), fmt.Sprintf("Wrong number of names for this %s", block.Type),
			"Write %s %s{ … }.", block.Type, strings.Repeat(`"name" `, labels))
	default:
		return true
	}
	return false
}

// attributes refuses all but the named ones.
func (f *file) attributes(body *hclsyntax.Body, where string, allowed ...string) {
	for name, attr := range body.Attributes {
		if !slices.Contains(allowed, name) {
			f.Errorf(attr.NameRange, fmt.Sprintf("Unknown attribute %q in %s", name, where), "%s", source.SuggestOrList(name, allowed))
		}
	}
}

func (f *file) expression(body *hclsyntax.Body, name string) hcl.Expression {
	if attr := body.Attributes[name]; attr != nil {
		return f.Expr(attr.Expr)
	}
	return nil
}

// constant returns an attribute that needs no variables, as the given type. It is null when absent or wrong.
func (f *file) constant(body *hclsyntax.Body, name string, ty cty.Type) modules.Args {
	attr := body.Attributes[name]
	if attr == nil {
		return nil
	}
	v, ok := f.Constant(attr)
	if !ok {
		return nil
	}
	v, err := convert(modules.Arg{Name: name, Type: ty}, v, &value.Node{File: attr.SrcRange.Filename, Line: attr.SrcRange.Start.Line})
	f.Problems = append(f.Problems, source.At(attr.SrcRange, err)...)
	if err != nil || v.IsNull() {
		return nil
	}
	return modules.Args{name: v}
}

func (f *file) word(body *hclsyntax.Body, name string) string {
	return f.constant(body, name, cty.String).String(name)
}

func (f *file) flag(body *hclsyntax.Body, name string) bool {
	return f.constant(body, name, cty.Bool).Bool(name)
}

func (f *file) names(body *hclsyntax.Body, name string) []string {
	return f.constant(body, name, cty.List(cty.String)).Strings(name)
}

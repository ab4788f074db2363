package hclplaybook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

// file is one HCL file being decoded.
type file struct {
	*Loader
	*hclexpr.Parser
	dir string
	// types holds the type blocks that the file can see.
	types hclexpr.Types
}

func position(block *hclsyntax.Block) source.Position { return hclexpr.Position(block.DefRange()) }

// isOneOf checks a block's type and its label.
func (f *file) isOneOf(block *hclsyntax.Block, where string, types ...string) bool {
	labels := 1
	if slices.Contains([]string{"rescue", "always", "validation", "flush_handlers", "locals"}, block.Type) {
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

func (f *file) expression(body *hclsyntax.Body, name string) value.Expression {
	if attr := body.Attributes[name]; attr != nil {
		return f.Expression(attr.Expr)
	}
	return nil
}

// constant returns an attribute that needs no variables, as the given type. It is null when absent or wrong.
func (f *file) constant(body *hclsyntax.Body, name string, t schema.Type) value.Value {
	attr := body.Attributes[name]
	if attr == nil {
		return value.Null()
	}
	v, _ := f.Constant(name, attr.Expr)
	v, err := module.Arg{Name: name, Type: t}.Convert(v, hclexpr.Position(attr.SrcRange))
	if f.refuse(attr, err) {
		return value.Null()
	}
	return v
}

// refuse records err, if there is one, as a mistake in an attribute.
func (f *file) refuse(attr *hclsyntax.Attribute, err error) bool {
	f.Problems = append(f.Problems, source.At(hclexpr.Position(attr.SrcRange), err)...)
	return err != nil
}

func (f *file) word(body *hclsyntax.Body, name string) string {
	return f.constant(body, name, schema.String()).AsString()
}

func (f *file) flag(body *hclsyntax.Body, name string) bool {
	return f.constant(body, name, schema.Bool()).IsTrue()
}

func (f *file) names(body *hclsyntax.Body, name string) []string {
	return f.constant(body, name, schema.ListOf(schema.String())).Texts()
}

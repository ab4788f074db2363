package hclplaybook

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// namespace is the locals and types that the files of one role, or of the playbook, share.
type namespace struct {
	locals value.Vars
	types  hclexpr.Types
}

func (l *Loader) namespace(key string) *namespace {
	if l.namespaces == nil {
		l.namespaces = map[string]*namespace{}
	}
	if l.namespaces[key] == nil {
		l.namespaces[key] = &namespace{value.Vars{}, hclexpr.Types{}}
	}
	return l.namespaces[key]
}

// playbookNames keeps a built-in playbook's names apart from those of the playbook that imports it.
func (l *Loader) playbookNames(file string) *namespace {
	if source.IsBuiltin(file) {
		return l.namespace(file)
	}
	return l.namespace("")
}

func (f *file) locals(block *hclsyntax.Block) {
	f.noBlocks(block)
	for name, attr := range block.Body.Attributes {
		// A role that is called twice is read twice.
		if node, earlier := f.Node(attr.Expr), f.Locals[name]; earlier == nil {
			f.Locals[name] = node
		} else if earlier.Where != node.Where {
			f.Errorf(attr.NameRange, fmt.Sprintf("The local %q is declared twice", name), "The other is at %s.", earlier.Where)
		}
	}
}

// typeBlocks comes before the file's variables, so that a type may stand below its first use.
func (f *file) typeBlocks(body *hclsyntax.Body) {
	var named []*hclsyntax.Block
	for _, block := range body.Blocks {
		if block.Type != "type" || len(block.Labels) != 1 {
			continue
		}
		f.attributes(block.Body, "a type", "is")
		f.noBlocks(block)
		if is := block.Body.Attributes["is"]; is == nil {
			f.Errorf(block.DefRange(), "This type does not say what it is", "Add is = object({ … }), or another type.")
		} else if f.NameType(f.types, block.Labels[0], block.DefRange(), is.Expr) {
			named = append(named, block)
		}
	}
	// A mistake shows also in a type that nothing uses.
	for _, block := range named {
		f.NamedType(block.Labels[0], block.DefRange(), f.types)
	}
}

// typeText is a type as it was written, followed by each named type that it uses, for the docs.
func (f *file) typeText(e hclsyntax.Expression) string {
	text := f.Source(e)
	for _, name := range f.types.UsedBy(e) {
		text += fmt.Sprintf("\n%s = %s", name, f.types[name].Text)
	}
	return text
}

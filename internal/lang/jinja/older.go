package jinja

import (
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/literal"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// Dialect is whose templating a rendering follows.
type Dialect uint8

const (
	// Current is that of ansible-core 2.19 and later, where a value keeps its type.
	Current Dialect = iota
	// Older is that of 2.14 to 2.18. It prints every value, and reads the text back if that spells a list, a map or a boolean.
	Older
	// OlderNative is Older with the setting jinja2_native: a lone value keeps its type, and a text is read as any Python literal.
	OlderNative
)

// IsOlder is true for both dialects before 2.19.
func (d Dialect) IsOlder() bool { return d != Current }

// OmitText is omit in the older dialects, where it is a text that only a task's arguments and keywords drop.
func (r *Renderer) OmitText() value.Value { return r.omitText }

func (r *run) omit() value.Value {
	if r.dialect.IsOlder() {
		return r.omitText
	}
	return python.Omit()
}

// withOwnOmit gives the result of a plug-in the dialect's omit.
func (r *run) withOwnOmit(v value.Value) value.Value {
	if r.dialect == Current || v.IsPlain() {
		return v
	}
	return v.MapLeaves(func(leaf value.Value) value.Value {
		if python.IsOmit(leaf) {
			return r.omitText
		}
		return leaf
	})
}

// isText is false for a bare expression, whose value is never printed.
func (t *template) isText() bool { return t.options != syntax.Options{} }

var loneName = regexp.MustCompile(`^\{\{\s*(\w+)\s*\}\}\n?$`)

// loneNumberOrNull is Older's one exception: a text that only names a variable gives its number or null, if that is written out.
func (r *run) loneNumberOrNull(text string) (value.Value, bool) {
	match := loneName.FindStringSubmatch(text)
	if match == nil {
		return value.Null(), false
	}
	v := r.variable(match[1])
	if !v.IsNull() && !v.IsNumber() {
		return v, false
	}
	definition := r.scope.Definition(match[1])
	return v, definition == nil || definition.Form != value.TemplateForm
}

// printedNull is what null prints as. It is false if it does not even count as a piece of the output.
func (r *run) printedNull() (value.Value, bool) {
	switch {
	case r.dialect == Current || !r.template.isText():
		return value.Null(), false
	case r.dialect == OlderNative:
		return value.Null(), true
	}
	return value.String(""), true
}

// outcome is what a template, a macro or a block comes to.
func (r *run) outcome(out *output) value.Value {
	if r.dialect == Current || !r.template.isText() || out.unknown || r.err != nil {
		return r.result(out)
	}
	if out.pieces == 0 && r.dialect == OlderNative && !r.keepsText {
		return value.Null()
	}
	if out.pieces == 1 {
		if r.staysAsItIs(out.first) {
			return out.first
		}
		r.write(out, out.firstAt, out.first)
	}
	out.pieces = 2
	return r.readBack(r.result(out))
}

// finalNewline is what a text ends with. Before 2.19, a #jinja2 line could change that too.
func (r *run) finalNewline(t *template) string {
	if r.dialect.IsOlder() {
		return t.HeaderNewline
	}
	return t.Newline
}

// staysAsItIs reports whether a value that is printed alone comes back the same.
func (r *run) staysAsItIs(v value.Value) bool {
	switch {
	case python.IsKeptText(v):
		return true
	case r.keepsText:
		return false
	case r.dialect == OlderNative:
		return !python.IsText(v)
	case python.IsTuple(v) || !v.IsList() && !python.IsMapping(v):
		return false
	}
	return v.IsUsual()
}

// readBack turns a rendered text into the value that it spells.
func (r *run) readBack(text value.Value) value.Value {
	if r.keepsText {
		return text
	}
	read := literal.Rendered
	if r.dialect == OlderNative {
		read = literal.Parse
	}
	v, ok := read(text.AsString())
	if !ok || v.IsString() {
		return text
	}
	return r.scope.Derive(v, text)
}

// respelt is the lookup template under jinja2_native, which reads a list or a map back, and then prints it.
func (r *run) respelt(text value.Value) value.Value {
	v, ok := literal.Rendered(text.AsString())
	if !ok {
		return text
	}
	printed, _ := python.Str(v)
	return r.scope.Derive(value.String(printed), text)
}

// applyOlder gives the result of a filter or a test where that was another before 2.19.
func applyOlder(name string, isTest bool, subject value.Value) (value.Value, bool) {
	switch {
	case isTest && python.IsUndefined(subject):
		onlyLooksAtType := strings.Fields("none boolean true false integer float number string mapping sequence sameas")
		return value.Bool(false), slices.Contains(onlyLooksAtType, name)
	case isTest:
		return subject, false
	case name == "type_debug" && python.IsUndefined(subject):
		return value.String("AnsibleUndefined"), true
	case name == "type_debug" && subject.IsString() && subject.Meaning() == nil:
		_, isWritten := subject.Position()
		return value.String("AnsibleUnicode"), isWritten
	case name == "items":
		return value.List(), python.IsUndefined(subject)
	}
	return subject, subject.IsNull() && (name == "bool" || name == "from_yaml_all")
}

// keepsItsText reports whether a filter's result is never read back. Ansible knows these only by their short names.
func keepsItsText(filter string) bool {
	return slices.Contains([]string{"string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"}, filter)
}

// noteNested tells the scope of a string that has Jinja inside it.
func (r *run) noteNested(constant value.Value) {
	if r.dialect.IsOlder() && HasOpeningTag(constant.AsString()) {
		r.scope.Unrendered(constant.AsString())
	}
}

// HasOpeningTag reports whether Jinja would take a part of a text for an expression, a statement or a comment.
func HasOpeningTag(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

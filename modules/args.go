package modules

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value/ctyvalue"
)

// Arg declares one argument.
type Arg struct {
	Name    string
	Aliases []string
	// Type is a cty type. A list of strings also takes a single string.
	Type     cty.Type
	Required bool
	Default  cty.Value
	Choices  []string
	Doc      string
	// Secret hides the value in all output.
	Secret bool
	// Check, if set, refuses a value of the right type.
	Check func(cty.Value) error
}

// Args is a call's arguments, converted to their types and with their defaults.
type Args map[string]cty.Value

// Has reports whether an argument was given or has a default.
func (a Args) Has(name string) bool { return !a[name].IsNull() }

// String returns an argument as text; "" when it is absent.
func (a Args) String(name string) string {
	if !a.Has(name) {
		return ""
	}
	return ctyvalue.From(a[name]).Text()
}

// Bool returns false for an absent argument.
func (a Args) Bool(name string) bool { return a.Has(name) && a[name].True() }

// Int returns 0 for an absent argument.
func (a Args) Int(name string) int {
	if !a.Has(name) {
		return 0
	}
	n, _ := a[name].AsBigFloat().Int64()
	return int(n)
}

// Strings returns a list of strings.
func (a Args) Strings(name string) []string {
	var texts []string
	if a.Has(name) {
		for _, item := range a[name].Elements() {
			texts = append(texts, ctyvalue.From(item).Text())
		}
	}
	return texts
}

// StringMap returns a map of strings.
func (a Args) StringMap(name string) map[string]string {
	texts := map[string]string{}
	if a.Has(name) {
		for key, item := range a[name].Elements() {
			texts[key.AsString()] = ctyvalue.From(item).Text()
		}
	}
	return texts
}

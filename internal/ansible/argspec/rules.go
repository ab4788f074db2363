package argspec

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// absent returns those of some names that have no value.
func absent(names []string, values map[string]value.Value) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, has := values[name]
		return has
	})
}

func (v *validator) checkExclusive(spec value.Value, values map[string]value.Value, foundIn string) {
	var clashes []string
	for _, group := range spec.Field("mutually_exclusive").Items() {
		if names := group.Texts(); len(names)-len(absent(names, values)) > 1 {
			clashes = append(clashes, strings.Join(names, "|"))
		}
	}
	if clashes != nil {
		v.failf("parameters are mutually exclusive: %s%s", strings.Join(clashes, ", "), foundIn)
	}
}

func (v *validator) checkRequirements(spec value.Value, values map[string]value.Value, foundIn string) {
	for _, group := range spec.Field("required_together").Items() {
		if missing := absent(group.Texts(), values); len(missing) > 0 && len(missing) < group.Len() {
			v.failf("parameters are required together: %s%s", strings.Join(group.Texts(), ", "), foundIn)
		}
	}
	for _, group := range spec.Field("required_one_of").Items() {
		if len(absent(group.Texts(), values)) == group.Len() {
			v.failf("one of the following is required: %s%s", strings.Join(group.Texts(), ", "), foundIn)
		}
	}
	for _, rule := range spec.Field("required_if").Items() {
		v.checkRequiredIf(rule, values, foundIn)
	}
	for key, needed := range spec.Field("required_by").Sorted() {
		if !needed.IsList() {
			needed = value.List(needed)
		}
		if missing := absent(needed.Texts(), values); !values[key].IsNull() && len(missing) > 0 {
			v.failf("missing parameter(s) required by '%s': %s%s", key, strings.Join(missing, ", "), foundIn)
		}
	}
}

// checkRequiredIf takes a rule of the form [key, value, needed, one is enough], whose last part is optional.
func (v *validator) checkRequiredIf(rule value.Value, values map[string]value.Value, foundIn string) {
	var parts [4]value.Value
	copy(parts[:], rule.Items())
	key, when, needed, oneIsEnough := parts[0].Text(), parts[1], parts[2].Texts(), parts[3].IsTrue()
	applies, _ := python.Equal(values[key], when)
	missing := absent(needed, values)
	if !applies || len(missing) == 0 {
		return
	}
	amount := "all"
	if oneIsEnough {
		if len(missing) < len(needed) {
			return
		}
		amount = "any"
	}
	v.failf("%s is %s but %s of the following are missing: %s%s", key, text(when), amount, strings.Join(missing, ", "), foundIn)
}

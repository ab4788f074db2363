// Package argspec checks values against the argument specs that Ansible's roles have. Its messages are Ansible's,
// since playbooks look into them.
package argspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// Validate returns what is wrong with a map of values. Those that are unknown pass. hide hears of those with no_log.
func Validate(options, given value.Value, hide func(value.Value)) []string {
	v := &validator{hide: hide}
	v.check(value.Object(map[string]value.Value{"options": options}), given, nil)
	if len(v.unsupported) > 0 {
		slices.Sort(v.unsupported)
		v.failf("%s. Supported parameters include: %s.", strings.Join(slices.Compact(v.unsupported), ", "), v.supported)
	}
	return v.mistakes
}

type validator struct {
	hide                  func(value.Value)
	mistakes, unsupported []string
	// supported lists the options beside the first that is not one.
	supported string
}

func (v *validator) failf(format string, args ...any) {
	v.mistakes = append(v.mistakes, fmt.Sprintf(format, args...))
}

func isSet(option value.Value, key string) bool {
	yes, _ := option.Field(key).ToBool()
	return yes
}

// check looks at one map. path is the options that it is inside of.
func (v *validator) check(spec, given value.Value, path []string) {
	options, values, foundIn := spec.Field("options"), given.Fields(), ""
	if path != nil {
		foundIn = " found in " + strings.Join(path, " -> ")
	}
	if values == nil {
		values = map[string]value.Value{}
	}
	v.noteUnsupported(options, values, path)
	v.checkExclusive(spec, values, foundIn)
	var missing []string
	for name, option := range options.Sorted() {
		_, has := values[name]
		if byDefault := option.Field("default"); !has && !byDefault.IsNull() {
			values[name] = byDefault
		} else if !has && isSet(option, "required") {
			missing = append(missing, name)
		}
		if isSet(option, "no_log") {
			v.hide(values[name])
		}
	}
	if missing != nil {
		v.failf("missing required arguments: %s%s", strings.Join(missing, ", "), foundIn)
	}
	for _, step := range []func(string, value.Value, value.Value, []string) value.Value{v.checkType, v.checkChoices} {
		for key, option := range options.Entries() {
			own, has := values[key.Text()]
			if has && own.IsWhollyKnown() && (!own.IsNull() || isSet(option, "required") || !option.Field("default").IsNull()) {
				values[key.Text()] = step(key.Text(), option, own, path)
			}
		}
	}
	v.checkRequirements(spec, values, foundIn)
	for key, option := range options.Entries() {
		v.checkInside(option, values[key.Text()], append(slices.Clip(path), key.Text()))
	}
}

func (v *validator) checkInside(option, own value.Value, path []string) {
	if !option.Field("options").IsMap() {
		return
	} else if own.IsNull() && isSet(option, "apply_defaults") {
		own = value.Object(nil)
	}
	for _, one := range append([]value.Value{own}, own.Items()...) {
		if one.IsMap() {
			v.check(option, one, path)
		}
	}
}

// noteUnsupported also gives each option the value of its alias.
func (v *validator) noteUnsupported(options value.Value, values map[string]value.Value, path []string) {
	var names, aliases []string
	for name, option := range options.Sorted() {
		names = append(names, name)
		for _, alias := range option.Field("aliases").Texts() {
			if own, has := values[alias]; has {
				values[name] = own
			}
			aliases = append(aliases, alias)
		}
	}
	for name := range values {
		if !slices.Contains(names, name) && !slices.Contains(aliases, name) {
			supported := strings.Join(names, ", ")
			if slices.Sort(aliases); aliases != nil {
				supported += " (" + strings.Join(aliases, ", ") + ")"
			}
			v.unsupported, v.supported = append(v.unsupported, strings.Join(append(slices.Clip(path), name), ".")), cmp.Or(v.supported,
				supported)
		}
	}
}

func (v *validator) checkChoices(name string, option, own value.Value, path []string) value.Value {
	choices := option.Field("choices")
	isChoice := func(one value.Value) bool {
		return slices.ContainsFunc(choices.Items(), func(choice value.Value) bool {
			same, _ := python.Equal(choice, one)
			// An unquoted yes has become "True" by now.
			meant, err := choice.ToBool()
			return same || err == nil && one.AsString() == text(value.Bool(meant))
		})
	}
	foundIn := ""
	if path != nil {
		foundIn = " found in " + strings.Join(path, " -> ")
	}
	others := slices.DeleteFunc(slices.Clone(own.Items()), isChoice)
	switch {
	case !choices.IsList():
	case len(others) > 0:
		v.failf("value of %s must be one or more of: %s. Got no match for: %s%s", name, texts(choices.Items()), texts(others), foundIn)
	case !own.IsList() && !isChoice(own):
		v.failf("value of %s must be one of: %s, got: %s%s", name, texts(choices.Items()), text(own), foundIn)
	}
	return own
}

func text(v value.Value) string {
	if v.HasSecret() {
		return value.Mask
	} else if v.IsNull() {
		return "None"
	}
	spelt, _ := python.Str(v)
	return spelt
}

func texts(values []value.Value) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = text(v)
	}
	return strings.Join(parts, ", ")
}

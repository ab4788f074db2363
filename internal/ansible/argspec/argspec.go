// Package argspec converts values to Ansible's argument types, and checks them against the argument specs that roles have.
// Its messages are Ansible's, since playbooks look into them.
package argspec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// Validate returns what is wrong with a map of values. Those that are unknown pass. hide is called for those with no_log.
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
	options := spec.Field("options")
	values := map[string]value.Value{}
	maps.Copy(values, given.Fields())
	aliases := applyAliases(options, values)
	v.noteUnsupported(options, aliases, values, path)
	v.checkExclusive(spec, values, foundIn(path))
	v.applyDefaults(options, values, path)
	// Ansible reports all wrong types before any wrong choice.
	for key, option := range options.Entries() {
		if name := key.Text(); needsCheck(name, option, values) {
			values[name] = v.checkType(name, option, values[name], path)
		}
	}
	for key, option := range options.Entries() {
		if name := key.Text(); needsCheck(name, option, values) {
			v.checkChoices(name, option, values[name], path)
		}
	}
	v.checkRequirements(spec, values, foundIn(path))
	for key, option := range options.Entries() {
		v.checkInside(option, values[key.Text()], append(slices.Clip(path), key.Text()))
	}
}

func foundIn(path []string) string {
	if path == nil {
		return ""
	}
	return " found in " + strings.Join(path, " -> ")
}

// needsCheck lets null stand for an option that is left out, unless it is required or has a default.
func needsCheck(name string, option value.Value, values map[string]value.Value) bool {
	own, has := values[name]
	if !has || !own.IsWhollyKnown() {
		return false
	}
	return !own.IsNull() || isSet(option, "required") || !option.Field("default").IsNull()
}

// applyDefaults also finds the required options that are missing, and the values to hide.
func (v *validator) applyDefaults(options value.Value, values map[string]value.Value, path []string) {
	var missing []string
	for name, option := range options.Sorted() {
		_, has := values[name]
		switch byDefault := option.Field("default"); {
		case has:
		case !byDefault.IsNull():
			values[name] = byDefault
		case isSet(option, "required"):
			missing = append(missing, name)
		}
		if isSet(option, "no_log") {
			v.hide(values[name])
		}
	}
	if missing != nil {
		v.failf("missing required arguments: %s%s", strings.Join(missing, ", "), foundIn(path))
	}
}

func (v *validator) checkInside(option, own value.Value, path []string) {
	if !option.Field("options").IsMap() {
		return
	}
	if own.IsNull() && isSet(option, "apply_defaults") {
		own = value.Object(nil)
	}
	for _, one := range append([]value.Value{own}, own.Items()...) {
		if one.IsMap() {
			v.check(option, one, path)
		}
	}
}

// applyAliases gives each option the value of its alias. It returns all aliases, sorted.
func applyAliases(options value.Value, values map[string]value.Value) (aliases []string) {
	for name, option := range options.Sorted() {
		for _, alias := range option.Field("aliases").Texts() {
			if own, has := values[alias]; has {
				values[name] = own
			}
			aliases = append(aliases, alias)
		}
	}
	slices.Sort(aliases)
	return aliases
}

func (v *validator) noteUnsupported(options value.Value, aliases []string, values map[string]value.Value, path []string) {
	names := slices.Sorted(maps.Keys(options.Fields()))
	supported := strings.Join(names, ", ")
	if aliases != nil {
		supported += " (" + strings.Join(aliases, ", ") + ")"
	}
	for name := range values {
		if !slices.Contains(names, name) && !slices.Contains(aliases, name) {
			v.unsupported = append(v.unsupported, strings.Join(append(slices.Clip(path), name), "."))
			v.supported = cmp.Or(v.supported, supported)
		}
	}
}

func (v *validator) checkChoices(name string, option, own value.Value, path []string) {
	choices := option.Field("choices")
	isChoice := func(one value.Value) bool {
		return slices.ContainsFunc(choices.Items(), func(choice value.Value) bool {
			same, _ := python.Equal(choice, one)
			// An unquoted yes has become "True" by now.
			meant, err := choice.ToBool()
			return same || err == nil && one.AsString() == text(value.Bool(meant))
		})
	}
	others := slices.DeleteFunc(slices.Clone(own.Items()), isChoice)
	switch {
	case !choices.IsList():
	case len(others) > 0:
		v.failf("value of %s must be one or more of: %s. Got no match for: %s%s", name, texts(choices.Items()), texts(others),
			foundIn(path))
	case !own.IsList() && !isChoice(own):
		v.failf("value of %s must be one of: %s, got: %s%s", name, texts(choices.Items()), text(own), foundIn(path))
	}
}

func text(v value.Value) string {
	if v.HasSecret() {
		return value.Mask
	}
	if v.IsNull() {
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

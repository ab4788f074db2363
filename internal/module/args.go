package module

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

// Arg declares one argument.
type Arg struct {
	Name    string
	Aliases []string
	// Type is what the value is brought to. A list of strings also takes a single string.
	Type     schema.Type
	Required bool
	Default  value.Value
	// AnsibleDefault, if set, replaces Default in a task that was written for Ansible.
	AnsibleDefault value.Value
	Choices        []string
	Doc            string
	// Secret hides the value in all output.
	Secret bool
	// Octal marks a mode, for which HCL would take 644 as a decimal number.
	Octal bool
	// Commas says that one string given for a list is split at its commas, as Ansible does.
	Commas bool
	// MayBeEmpty says that Ansible takes "" as not given.
	MayBeEmpty bool
	// KeepsNull says that null is a value, where it otherwise stands for "not given".
	KeepsNull bool
	// Unsupported marks an argument of Ansible's that is refused by name. Doc says what to do instead.
	Unsupported bool
	// Bare says what the argument is in YAML, if that is Jinja with no {{ }} around it.
	Bare Bare
	// Check, if set, refuses a value of the right type.
	Check func(value.Value) error

	// coerces is set by ForAnsible.
	coerces bool
	// isPath has $NAME filled in from the host's environment, in a task that was written for Ansible.
	isPath bool
}

// Bare is a kind of argument that YAML writes as Jinja with no {{ }} around it.
type Bare int

// The kinds of Bare.
const (
	// BareConditions reaches the module as a map with the first that does not hold, under "assertion".
	BareConditions Bare = iota + 1
	// BareVariable reaches the module as a map of the expression to its value.
	BareVariable
)

// Args is a call's arguments, converted to their types and with their defaults.
type Args map[string]value.Value

// Has reports whether an argument was given or has a default.
func (a Args) Has(name string) bool { return !a[name].IsNull() }

// String returns an argument as text; "" when it is absent.
func (a Args) String(name string) string {
	if !a.Has(name) {
		return ""
	}
	return a[name].Text()
}

// Bool returns false for an absent argument.
func (a Args) Bool(name string) bool { return a[name].IsTrue() }

// Int returns 0 for an absent argument.
func (a Args) Int(name string) int { return int(a[name].AsFloat()) }

// Strings returns a list of strings.
func (a Args) Strings(name string) []string { return a[name].Texts() }

// StringMap returns a map of strings.
func (a Args) StringMap(name string) map[string]string {
	texts := map[string]string{}
	for key, item := range a[name].Sorted() {
		texts[key] = item.Text()
	}
	return texts
}

// Duration returns 0 for an absent argument.
func (a Args) Duration(name string) time.Duration {
	d, _ := a[name].ToDuration()
	return d
}

// AtMostOne refuses arguments that exclude each other.
func (a Args) AtMostOne(names ...string) error {
	if first := slices.IndexFunc(names, a.Has); slices.ContainsFunc(names[first+1:], a.Has) {
		return fmt.Errorf("give only one of %s", strings.Join(names, " and "))
	}
	return nil
}

// AreKnown reports whether no part of any argument is unknown.
func (a Args) AreKnown() bool {
	for _, v := range a {
		if !v.IsWhollyKnown() {
			return false
		}
	}
	return true
}

package system

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// supporting takes a choice of Ansible's, and refuses by name those of its values that are not among supported.
func supporting(choice module.Arg, supported ...string) module.Arg {
	choice.Doc += " Only these are supported: " + strings.Join(supported, ", ") + "."
	return choice.WithCheck(func(v value.Value) error {
		if !slices.Contains(supported, v.Text()) {
			return module.NotSupportedf("%s is not supported. Choose from: %s", v.Text(), strings.Join(supported, ", "))
		}
		return nil
	})
}

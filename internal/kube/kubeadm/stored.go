package kubeadm

import (
	"slices"
	"time"

	"github.com/runner/runner/internal/value"
)

// Holds reports whether a part of the configuration that kubeadm has stored says all that is wanted.
// kubeadm fills in defaults, leaves out zero values, and spells durations in its own way.
func Holds(stored, wanted value.Value) bool {
	switch {
	case wanted.IsNull():
		return true
	case wanted.IsMap():
		for key, field := range wanted.Fields() {
			if !Holds(stored.Field(key), field) {
				return false
			}
		}
		return true
	case wanted.IsList():
		return slices.EqualFunc(stored.Items(), wanted.Items(), Holds)
	case stored.IsNull():
		return slices.Contains([]string{"", "0", "false"}, wanted.Text())
	}
	a, errA := time.ParseDuration(stored.Text())
	b, errB := time.ParseDuration(wanted.Text())
	return stored.Text() == wanted.Text() || errA == nil && errB == nil && a == b
}

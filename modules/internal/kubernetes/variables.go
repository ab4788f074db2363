package kubernetes

import (
	"cmp"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// variables reads several settings, and keeps the first error.
type variables struct {
	env module.Env
	err error
}

func (v *variables) get(name string) value.Value {
	found, err := v.env.Variable(name)
	if err == nil && !found.IsWhollyKnown() {
		err = value.ErrUnknown
	}
	v.err = cmp.Or(v.err, err)
	if err != nil {
		return value.Null()
	}
	return found
}

func (v *variables) text(name string) string {
	if found := v.get(name); !found.IsNull() {
		return found.Text()
	}
	return ""
}

// recordNamespace has a default of its own, as the timeout has, since a YAML playbook declares neither variable.
func (v *variables) recordNamespace() string {
	return cmp.Or(v.text("kube_record_namespace"), "kube-system")
}

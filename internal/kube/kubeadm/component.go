package kubeadm

import (
	"slices"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

// ComponentFunction is MergeComponent as the role calls it: kubeadm_component(flags, volumes, names, own).
func ComponentFunction() value.Func {
	return funcs.Define("flags volumes names own", func(a funcs.Args) (value.Value, error) {
		return MergeComponent(a.Map("flags"), a.List("volumes"), a.List("names"), a.Value("own")), nil
	})
}

// MergeComponent returns the lists of one part of the control plane: the role's flags, volumes and certificate names, and then those
// of the user's own part of the ClusterConfiguration. Those win only by name, so that a list of flags cannot turn encryption off.
func MergeComponent(flags value.Value, volumes, names []value.Value, own value.Value) value.Value {
	var args []value.Value
	for name, setting := range flags.Sorted() {
		text := setting
		if !setting.IsNull() {
			text = setting.Like(value.String(setting.Text()))
		}
		args = append(args, value.Object(map[string]value.Value{"name": value.String(name), "value": text}))
	}
	var distinct []value.Value
	for _, name := range slices.Concat(names, own.Field("certSANs").Items()) {
		if !slices.ContainsFunc(distinct, func(other value.Value) bool { return other.Text() == name.Text() }) {
			distinct = append(distinct, name)
		}
	}
	return value.Object(map[string]value.Value{
		"extraArgs":    overrideByName(args, own.Field("extraArgs").Items()),
		"extraVolumes": overrideByName(volumes, own.Field("extraVolumes").Items()),
		"certSANs":     value.List(distinct...),
	})
}

func overrideByName(items, own []value.Value) value.Value {
	kept := slices.DeleteFunc(slices.Clone(items), func(item value.Value) bool {
		return slices.ContainsFunc(own, func(other value.Value) bool { return other.Field("name").Text() == item.Field("name").Text() })
	})
	return value.List(slices.Concat(kept, own)...)
}

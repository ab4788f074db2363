package kubernetes

import (
	"fmt"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func ignoreFieldsArg() module.Arg {
	return module.Anything("ignore_fields", `Fields that are set only when an object is made. Each is a path such as "spec.replicas", `+
		"or a map of a path and the kind, name or namespace of the objects that it is for.").WithCheck(checkIgnoreFields)
}

func checkIgnoreFields(entries value.Value) error {
	for _, entry := range itemsOrSelf(entries) {
		for key := range entry.Fields() {
			if !slices.Contains([]string{"path", "kind", "name", "namespace"}, key) {
				return fmt.Errorf("an entry takes path, kind, name and namespace, not %s", key)
			}
		}
		path, err := directive.ParsePath(ignoredField(entry).String("path"))
		if err != nil {
			return err
		}
		if len(path) == 1 && slices.Contains([]string{"apiVersion", "kind", "metadata", "*", ""}, path[0]) {
			return fmt.Errorf("%q says which object this is, and cannot be ignored", path[0])
		}
	}
	return nil
}

func ignoredField(entry value.Value) module.Args {
	if entry.IsMap() {
		return entry.Fields()
	}
	return module.Args{"path": entry}
}

// ignoring marks the fields of o that the task ignores.
func ignoring(c *module.Call, o *kube.Object) *kube.Object {
	if !c.Args.Has("ignore_fields") {
		return o
	}
	var paths []string
	for _, entry := range itemsOrSelf(c.Args["ignore_fields"]) {
		field := ignoredField(entry)
		fits := func(key, text string) bool { return !field.Has(key) || field.String(key) == text }
		if fits("kind", o.GetKind()) && fits("name", o.GetName()) && fits("namespace", o.GetNamespace()) {
			paths = append(paths, field.String("path"))
		}
	}
	return directive.Ignoring(o, paths)
}

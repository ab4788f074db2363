package kubemodule

import (
	"context"
	"errors"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func ref(a module.Args) kube.Ref {
	return kube.Ref{APIVersion: a.String("api_version"), Kind: a.String("kind"), Namespace: a.String("namespace"), Name: a.String("name")}
}

func needKind(c *module.Call) error {
	if c.Args.String("kind") == "" {
		return errors.New("kind is required")
	}
	return nil
}

// report sets a result from the changes: each object with what happens to it, a summary, and the diffs.
func report(c *module.Call, result *module.Result, changes []*kube.Change) {
	var objects []any
	var lines []string
	result.Changed, result.Diffs = false, nil
	for _, change := range changes {
		ref := change.Ref
		objects = append(objects, map[string]any{
			"apiVersion": ref.APIVersion, "kind": ref.Kind, "namespace": ref.Namespace, "name": ref.Name, "action": string(change.Action),
		})
		if change.Action != kube.Unchanged {
			lines = append(lines, string(change.Action)+" "+ref.String())
		}
		if change.Action.Changes() {
			result.Changed = true
			if c.Diff {
				before, after := change.Diff(c.Env.Secrets())
				result.Diffs = append(result.Diffs, module.Diff{Name: ref.String(), Before: before, After: after, Masked: true})
			}
		}
	}
	result.Msg = strings.Join(lines, "\n")
	result.Set("objects", value.FromGo(objects))
}

func rehearsed(context.Context) error { return nil }

package kubernetes

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/manifest"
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
		if change.Reason != "" {
			lines = append(lines, string(change.Action)+" "+ref.String()+": "+change.Reason)
		} else if change.Action != kube.Unchanged {
			lines = append(lines, string(change.Action)+" "+ref.String())
		}
		warn(result, change.Warning)
		result.Changed = result.Changed || change.Action.Changes()
		if c.Diff && change.Action.Changes() {
			result.Diffs = append(result.Diffs, diffOf(c, change))
		}
	}
	result.Msg = strings.Join(lines, "\n")
	result.Set("objects", value.FromGo(objects))
}

// diffOf folds a CRD's schemas, unless -v is given.
func diffOf(c *module.Call, change *kube.Change) module.Diff {
	diff := module.Diff{Name: change.Ref.String(), Masked: true}
	diff.Before, diff.After = change.Diff(c.Env.Secrets())
	verbosity, _ := c.Env.Variable("ansible_verbosity")
	if change.Ref.IsCRD() && verbosity.AsFloat() == 0 {
		folded := diff
		folded.Before, folded.After = change.Folded().Diff(c.Env.Secrets())
		diff.Folded = &folded
	}
	return diff
}

// warn adds each warning once, though a result is described before and after its action.
func warn(result *module.Result, warnings ...string) {
	for _, warning := range warnings {
		if warning != "" && !slices.Contains(result.Warnings, warning) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
}

// acting gives a plan its action. A check takes that at once, since its client only validates and predicts.
// So a check and a run share all their code, and a second host finds the first one's work done in both.
func acting(ctx context.Context, c *module.Call, plan module.Plan, act func(context.Context, *module.Result) error) (module.Plan, error) {
	if !c.CheckMode {
		// With InCheckMode, an action that only waits is no change to a saved plan.
		plan.Act, plan.InCheckMode = act, func(context.Context) error { return nil }
		return plan, nil
	}
	err := act(ctx, &plan.Result)
	return plan, err
}

// hideSecrets keeps an object's secrets out of all output.
func hideSecrets(c *module.Call, o *kube.Object) {
	for _, text := range kube.Secrets(o) {
		c.Env.Secrets().Add(text)
	}
}

// preview hands runner render and runner images a task's objects.
func preview(c *module.Call, objects []*kube.Object) {
	for _, o := range objects {
		for _, image := range manifest.Images(o) {
			c.Env.UsedImage(image, image)
		}
	}
	c.Env.Manifest(func(showSecrets bool) (text []byte, hidden bool) {
		for _, o := range objects {
			if !showSecrets {
				var had bool
				o, had = kube.Hidden(o, c.Env.Secrets())
				hidden = hidden || had
			}
			document, _ := kube.Marshal(o)
			text = append(text, document...)
		}
		return text, hidden
	})
}

func countOrphans(changes []*kube.Change) (count int) {
	for _, change := range changes {
		if change.Action == kube.Orphaned {
			count++
		}
	}
	return count
}

// missingKind marks a kind that an earlier task may yet bring.
func missingKind(err error) error {
	if errors.Is(err, client.ErrNoKind) {
		return module.Missing(err.Error())
	}
	return err
}

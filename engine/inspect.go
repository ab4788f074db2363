package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Inspect is for the runner command alone. It is no part of the public API, and other programs cannot call it.
func (r *Runner) Inspect(inspect.Key) inspect.Inspector { return inspector{r} }

type inspector struct{ *Runner }

func (r inspector) Preview() *inspect.Preview { return r.preview }
func (r inspector) Hide(text string) string   { return r.env.Secrets.Hide(text) }

func (r inspector) offlineView(ctx context.Context, name string) (*view, error) {
	if _, ok := r.inventory.Host(name); !ok {
		return nil, r.refuse(source.Problems{
			source.Errorf(hcl.Range{}, fmt.Sprintf("Unknown host %q", name), "%s", r.suggestHosts([]string{name})),
		})
	}
	run := r.newRun(nil)
	run.walk = &walk{}
	return &view{ctx: ctx, batch: &batch{run: run}, member: run.member(name)}, nil
}

func (r inspector) InventoryJSON(ctx context.Context, hostName string, showSecrets bool) ([]byte, error) {
	if !showSecrets {
		r.hideBuiltinSecrets()
	}
	exporter := inventory.Exporter{Inventory: r.inventory, Leaf: func(hostName string, leaf *value.Node) (cty.Value, error) {
		result := leaf.Value
		if leaf.Form == value.Expression {
			v, err := r.offlineView(ctx, hostName)
			if err == nil {
				result, err = v.scope().Node(leaf)
			}
			if err != nil {
				return result, r.refuse(source.At(leaf.Range(), err))
			}
		}
		if showSecrets {
			return result, nil
		} else if leaf.Secret && !result.IsNull() && result.Type() != cty.Bool {
			return cty.StringVal(secret.Mask), nil
		}
		return r.env.Secrets.HideValue(result), nil
	}}
	if hostName == "" {
		return exporter.List(slices.DeleteFunc(r.inventory.Hosts(), func(name string) bool { return r.limit != nil && !r.limit[name] }))
	} else if _, err := r.offlineView(ctx, hostName); err != nil {
		return nil, err
	}
	return exporter.HostVars(nil, hostName, 0)
}

func (r inspector) InventoryGraph(group string) (string, error) {
	graph, err := r.inventory.Graph(group)
	return graph, r.refuse(source.At(hcl.Range{}, err))
}

func (r inspector) Names() (groups, hosts []string) {
	return r.inventory.GroupNames(), r.inventory.Hosts()
}

func (r inspector) Variable(ctx context.Context, hostName, name string) (cty.Value, error) {
	v, err := r.offlineView(ctx, hostName)
	if err != nil {
		return cty.NilVal, err
	}
	return (&callEnv{view: v, on: v}).Variable(name)
}

func (r inspector) Tasks() (tasks []inspect.Task) {
	for _, play := range r.book.Plays {
		play.Walk(func(s *playbook.Step) {
			if s.Kind == playbook.TaskStep && s.Selected(r.options.Tags, r.options.SkipTags) {
				tasks = append(tasks, inspect.Task{
					Play: play.Name, Role: s.RoleName(), Name: s.Name, Tags: slices.Compact(slices.Sorted(slices.Values(s.Tags))),
				})
			}
		})
	}
	return tasks
}

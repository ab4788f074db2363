package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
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
		return nil, r.refuse(source.Problems{source.Errorf(hcl.Range{}, fmt.Sprintf("Unknown host %q", name), "%s", r.suggestHosts([]string{name}))})
	}
	run := r.newRun(nil)
	run.walk = &walk{}
	return &view{ctx: ctx, batch: &batch{run: run}, member: run.member(name)}, nil
}

func (r inspector) Explain(ctx context.Context, hostName, name string) (inspect.Explanation, error) {
	r.inventory.DeriveKubesprayGroups()
	v, err := r.offlineView(ctx, hostName)
	if err != nil {
		return inspect.Explanation{}, err
	}
	v = v.inPlayFor(name)
	result, err := v.scope().Variable(name)
	if err != nil {
		return inspect.Explanation{}, r.refuse(source.At(hcl.Range{}, err))
	}
	explanation := inspect.Explanation{Name: name, Value: r.env.Secrets.HideValue(value.Force(result))}
	for _, node := range v.definitions(name) {
		written, _ := node.Build(r.asWritten)
		explanation.Definitions = append(explanation.Definitions,
			inspect.Definition{Place: source.Place(node.Range()), Written: r.env.Secrets.HideValue(written)})
	}
	return explanation, nil
}

func (r inspector) asWritten(leaf *value.Node) (cty.Value, error) {
	switch {
	case leaf.Form == value.Encrypted:
		return cty.StringVal("(vault)"), nil
	case leaf.Form == value.Expression:
		return cty.StringVal("(expression)"), nil
	case leaf.Secret:
		r.env.Secrets.AddValue(leaf.Value)
	}
	return leaf.Value, nil
}

// inPlayFor returns the view from the host's first play that knows a name or, failing that, from its first play.
func (v *view) inPlayFor(name string) *view {
	if v.book == nil {
		return v
	}
	var first *view
	for _, play := range v.book.Plays {
		in := &view{ctx: v.ctx, batch: &batch{run: v.run, play: play}, member: v.member, step: play.Step}
		if hosts, _, _ := in.prepare(v.ctx); !slices.Contains(hosts, v.member) {
			continue
		}
		if in.Declaration(name) != nil || play.Vars[name] != nil {
			return in
		}
		first = cmp.Or(first, in)
	}
	return cmp.Or(first, v)
}

func (v *view) definitions(name string) (nodes []*value.Node) {
	nodes = append(nodes, v.magic(name))
	for layer := range v.layers {
		nodes = append(nodes, layer[name])
	}
	for variables := range v.declarations {
		if declared := variables.ByName[name]; declared != nil && !slices.Contains(nodes, declared.Default) {
			nodes = append(nodes, declared.Default)
		}
	}
	return slices.DeleteFunc(nodes, func(node *value.Node) bool { return node == nil })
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

// hideBuiltinSecrets applies the built-in roles' sensitive paths, for a command that has no playbook to name them.
func (r inspector) hideBuiltinSecrets() {
	loader := &playbook.Loader{Env: r.env}
	_, names := loader.FindRole(loader.RoleDirs(source.BuiltinPrefix), "")
	dirs := []string{source.BuiltinPrefix + "roles"}
	for _, name := range names {
		dirs = append(dirs, source.Join(dirs[0], name))
	}
	used := map[string]bool{}
	r.inventory.EachLayer(func(layer value.Vars) {
		for name := range layer {
			used[name] = true
		}
	})
	var declared []*expr.Variable
	for _, dir := range dirs {
		// Parsing takes longer than a small inventory does, so a role of which nothing is set is passed over.
		text, _ := r.env.Files.Bytes(source.Join(dir, "variables.hcl"))
		if slices.ContainsFunc(strings.Split(string(text), `variable "`), func(block string) bool {
			name, rest, _ := strings.Cut(block, `"`)
			return used[name] && strings.Contains(rest, "sensitive")
		}) {
			declared = append(declared, loader.RoleVariables(dir).List...)
		}
	}
	r.hideDeclared(declared)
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

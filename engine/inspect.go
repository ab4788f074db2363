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
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (r *Runner) offlineView(ctx context.Context, name string) (*view, error) {
	if _, ok := r.inventory.Host(name); !ok {
		return nil, r.refuse(source.Problems{source.Errorf(hcl.Range{}, fmt.Sprintf("Unknown host %q", name), "%s", r.suggestHosts([]string{name}))})
	}
	run := r.newRun(nil)
	run.walk = &walk{}
	return &view{ctx: ctx, batch: &batch{run: run}, member: run.member(name)}, nil
}

// Explain says what a variable is for a host, which definition won, and what that overrode.
func (r *Runner) Explain(ctx context.Context, hostName, name string) (string, error) {
	r.inventory.DeriveKubesprayGroups()
	v, err := r.offlineView(ctx, hostName)
	if err != nil {
		return "", err
	}
	// The host's first play that knows the name gives the play's variables and its roles' defaults.
	for i := 0; r.book != nil && i < len(r.book.Plays); i++ {
		in := &view{ctx: ctx, batch: &batch{run: v.run, play: r.book.Plays[i]}, member: v.member, step: r.book.Plays[i].Step}
		if hosts, _, _ := in.prepare(ctx); slices.Contains(hosts, v.member) && (v.step == nil || in.Declaration(name) != nil || in.step.Vars[name] != nil) {
			if v = in; in.Declaration(name) != nil || in.step.Vars[name] != nil {
				break
			}
		}
	}
	result, err := v.scope().Variable(name)
	if err != nil {
		return "", r.refuse(source.At(hcl.Range{}, err))
	}
	show := func(of cty.Value) string { return value.JSON(r.env.Secrets.HideValue(value.Force(of))) }
	text := fmt.Sprintf("%s = %s\n", name, show(result))
	if !result.IsWhollyKnown() {
		text = name + " is known only during a run\n"
	}
	verb := "  from      "
	for _, node := range v.definitions(name) {
		node.Walk(func(leaf *value.Node) {
			if leaf.Secret {
				r.env.Secrets.AddValue(leaf.Value)
			}
		})
		written, _ := node.Build(func(leaf *value.Node) (cty.Value, error) {
			return cmp.Or(map[value.Form]*value.Node{
				value.Encrypted: value.Const(cty.StringVal("(vault)")), value.Expression: value.Const(cty.StringVal("(expression)")),
			}[leaf.Form], leaf).Value, nil
		})
		text += fmt.Sprintf("%s%s: %s\n", verb, cmp.Or(source.Place(node.Range()), "the engine"), show(written))
		verb = "  overrides "
	}
	return text, nil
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

// InventoryJSON is what ansible-inventory prints for --list or, with a host, for --host.
func (r *Runner) InventoryJSON(ctx context.Context, hostName string, showSecrets bool) ([]byte, error) {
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
func (r *Runner) hideBuiltinSecrets() {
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

// InventoryGraph is what ansible-inventory prints for --graph.
func (r *Runner) InventoryGraph(group string) (string, error) {
	graph, err := r.inventory.Graph(group)
	return graph, r.refuse(source.At(hcl.Range{}, err))
}

// Names lists the inventory's groups and hosts.
func (r *Runner) Names() (groups, hosts []string) {
	return r.inventory.GroupNames(), r.inventory.Hosts()
}

// Variable evaluates a variable for a host, outside any play.
func (r *Runner) Variable(ctx context.Context, hostName, name string) (cty.Value, error) {
	v, err := r.offlineView(ctx, hostName)
	if err != nil {
		return cty.NilVal, err
	}
	return (&callEnv{view: v, on: v}).Variable(name)
}

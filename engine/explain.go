package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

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

package project

import (
	"cmp"
	"slices"

	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Explain says why a variable has its value.
func (p *Project) Explain(hostName, name string) (inspect.Explanation, error) {
	if p.book == nil {
		p.hideBuiltinSecrets()
	}
	p.inventory.DeriveKubesprayGroups()
	store := p.newPass().Vars
	resolver, err := p.resolver(store, hostName)
	if err != nil {
		return inspect.Explanation{}, err
	}
	resolver = p.inPlayFor(name, store, resolver)
	result, err := p.env.Scope(resolver).Variable(name)
	if err != nil {
		return inspect.Explanation{}, p.refuse(source.At(source.Position{}, err))
	}
	explanation := inspect.Explanation{Name: name, Value: p.env.Secrets.HideValue(result.Force())}
	for _, node := range resolver.Definitions(name) {
		written, _ := node.Build(p.asWritten)
		explanation.Definitions = append(explanation.Definitions,
			inspect.Definition{Place: node.Where.String(), Written: p.env.Secrets.HideValue(written)})
	}
	return explanation, nil
}

func (p *Project) asWritten(leaf *value.Node) (value.Value, error) {
	switch {
	case leaf.Form == value.EncryptedForm:
		return value.String("(vault)"), nil
	case leaf.Form == value.ExpressionForm:
		return value.String("(expression)"), nil
	case leaf.Secret:
		p.env.Secrets.AddValue(leaf.Value)
	}
	return leaf.Value, nil
}

// inPlayFor looks from the host's first play that knows a name or, failing that, from its first play.
func (p *Project) inPlayFor(name string, store *vars.Store, outside *vars.Resolver) *vars.Resolver {
	if p.book == nil {
		return outside
	}
	var first *vars.Resolver
	for _, play := range p.book.Plays {
		if plan, _ := schedule.Match(p.env, store, play); !slices.Contains(plan.Matched, outside.Host.Name) {
			continue
		}
		in := &vars.Resolver{Host: outside.Host, Step: play.Step, Play: play}
		if in.Declaration(name) != nil || play.Vars[name] != nil {
			return in
		}
		first = cmp.Or(first, in)
	}
	return cmp.Or(first, outside)
}

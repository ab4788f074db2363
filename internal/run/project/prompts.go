package project

import (
	"cmp"
	"errors"
	"slices"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// askPrompts asks for the vars_prompt of all plays before the first starts, so that the walk can check the answers.
func (p *Project) askPrompts() error {
	var problems source.Problems
	for _, play := range p.book.Plays {
		for _, prompt := range play.Prompts {
			if slices.ContainsFunc(p.extra, func(layer value.Vars) bool { return layer[prompt.Name] != nil }) {
				continue
			}
			settings, err := p.env.Scope(&vars.Resolver{Host: p.newPass().Vars.NoHost(), Step: play.Step, Play: play}).Node(prompt.Settings)
			var answer value.Value
			if err == nil {
				answer, err = p.answer(prompt, settings)
			}
			play.SetVariable(prompt.Name, value.Const(answer))
			problems = append(problems, source.At(prompt.Where, err)...)
		}
	}
	return p.refuse(problems)
}

func (p *Project) answer(prompt playbook.Prompt, settings value.Value) (value.Value, error) {
	byDefault, _ := python.Str(settings.Field("default"))
	hasDefault := !settings.Field("default").IsNull()
	if p.options.Ask == nil && !hasDefault {
		return value.Null(), errors.New("there is no terminal to ask for " + prompt.Name + ". Give it with -e, or give the prompt a default")
	}
	question := cmp.Or(settings.Field("prompt").AsString(), prompt.Name)
	if hasDefault {
		question += " [" + byDefault + "]"
	}
	private := promptFlag(settings, "private", true)
	typed, err := p.ask(question, private, promptFlag(settings, "confirm", false))
	if err != nil {
		return value.Null(), err
	}
	text := typed
	if typed == "" && hasDefault {
		text = byDefault
	}
	if scheme := settings.Field("encrypt").AsString(); scheme != "" {
		hash := filters.PasswordHash{Password: text, Scheme: scheme}
		hash.Salt = cmp.Or(settings.Field("salt").AsString(), hash.NewSalt(int(settings.Field("salt_size").AsFloat())))
		text, err = hash.Sum()
	}
	if private && typed != "" {
		return p.env.Secrets.Mark(value.String(text)), err
	}
	return value.String(text), err
}

func promptFlag(settings value.Value, name string, byDefault bool) bool {
	yes, err := settings.Field(name).ToBool()
	if err != nil {
		return byDefault
	}
	return yes
}

// ask gives "" where there is no terminal. With confirm, it asks until it gets the same answer twice.
func (p *Project) ask(question string, private, confirm bool) (string, error) {
	if p.options.Ask == nil {
		return "", nil
	}
	for {
		text, err := p.options.Ask(question+": ", private)
		if err != nil || !confirm {
			return text, err
		}
		again, err := p.options.Ask("confirm "+question+": ", private)
		if err != nil || again == text {
			return text, err
		}
	}
}

package packages

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func debconfModule() *module.Module {
	return &module.Module{
		Name:    "debconf",
		Summary: "Sets the answer to a question that a Debian package asks when it is installed. With no question, it reads the answers.",
		Args: []module.Arg{
			module.Word("name", "The package.").AsRequired().WithAlias("pkg"),
			module.Word("question", "The question.").WithAlias("selection", "setting"),
			module.Choice("vtype", "The type of the answer. A password is hidden in all output.",
				"boolean", "error", "multiselect", "note", "password", "seen", "select", "string", "text", "title").WithoutDefault(),
			module.Anything("value", "The answer; for multiselect, it may be a list.").WithAlias("answer"),
			module.Flag("unseen", false, "Leave the question to be asked."),
		},
		Results: []string{"current", "previous"},
		Check: func(c *module.Call) error {
			if c.Args.String("vtype") == "password" {
				c.Env.Secrets().Add(c.Args.String("value"))
			}
			if c.Args.Has("question") != c.Args.Has("vtype") || c.Args.Has("question") != c.Args.Has("value") {
				return errors.New("question, vtype and value go together")
			}
			if strings.ContainsAny(debconfAnswer(c.Args), "\r\n") {
				return errors.New("value must be a single line")
			}
			return nil
		},
		Probes: func(*module.Call) []module.Probe { return []module.Probe{debconfProbe()} },
		Plan:   planDebconf,
	}
}

func debconfAnswer(a module.Args) string {
	if a["value"].IsList() {
		return strings.Join(slices.Sorted(slices.Values(a.Strings("value"))), ", ")
	}
	if a.String("vtype") == "boolean" {
		return strings.ToLower(a.String("value"))
	}
	return a.String("value")
}

// storedPassword reads debconf's own file, since debconf-show hides passwords.
func storedPassword(ctx context.Context, c *module.Call, question string) (string, error) {
	stored, err := c.ReadText(ctx, module.Read("/var/cache/debconf/passwords.dat"))
	_, rest, _ := strings.Cut("\n"+stored, "\nName: "+question+"\n")
	entry, _, _ := strings.Cut(rest, "\n\n")
	_, rest, _ = strings.Cut("\n"+entry, "\nValue: ")
	password, _, _ := strings.Cut(rest, "\n")
	return password, err
}

func planDebconf(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	a, question, want := c.Args, c.Args.String("question"), debconfAnswer(c.Args)
	answers, err := debconfAnswers(ctx, c, a.String("name"))
	old, known := answers.Get(value.String(question))
	have := old.AsString()
	if a.String("vtype") == "password" && known && err == nil {
		have, err = storedPassword(ctx, c, question)
	} else if a["value"].IsList() {
		have = strings.Join(slices.Sorted(slices.Values(splitNames([]string{have}))), ", ")
	}
	if err != nil || question == "" || known && have == want {
		plan.Set("current", answers.Value())
		return plan, err
	}
	if known { // Ansible gives the other answers only for a new question.
		answers = value.MapBuilder{}
	}
	answers.Set(question, value.String(old.AsString()))
	plan.Set("previous", answers.Value())
	plan.Set("current", value.Object(map[string]value.Value{question: value.String(want)}))
	c.AddDiff(&plan.Result, module.Diff{Name: question, Before: old.AsString() + "\n", After: want + "\n"})
	return c.Running(plan, []module.Command{{
		Argv:  append([]string{"debconf-set-selections"}, module.Only(a.Bool("unseen"), "-u")...),
		Stdin: []byte(strings.Join([]string{a.String("name"), question, a.String("vtype"), cmp.Or(want, " ")}, " ") + "\n"),
	}}), nil
}

package inventory

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/ansible/args"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

const extraVarsFlag = "-e"

// ExtraVars reads the -e flags: "k=v", JSON or YAML, or "@file". The result has a layer for each.
func ExtraVars(env *eval.Env, flags []string) (layers []value.Vars, problems source.Problems) {
	for _, flag := range flags {
		vars, found := extraVars(env, strings.TrimSpace(flag))
		layers = append(layers, vars)
		problems = append(problems, found...)
	}
	return layers, problems
}

func extraVars(env *eval.Env, flag string) (value.Vars, source.Problems) {
	switch {
	case strings.HasPrefix(flag, "@"):
		return readVars(env, source.ExpandHome(flag[1:]))
	case strings.HasPrefix(flag, "{") || strings.HasPrefix(flag, "["):
		return mapOfVars(value.ParseYAML(extraVarsFlag, []byte(flag)))
	}
	where := source.Line(extraVarsFlag, 0)
	line, err := args.Parse(flag)
	switch {
	case err != nil:
		err = fmt.Errorf("%w. Write the variables as JSON", err)
	case line.Rest != "":
		err = errors.New(`expected name=value, JSON or @file. Quote a value that has spaces: -e 'name="a b"'`)
	}
	vars := value.Vars{}
	for _, pair := range line.Pairs {
		vars[pair.Key] = value.TextNode(pair.Value, where)
	}
	return vars, source.At(where, err)
}

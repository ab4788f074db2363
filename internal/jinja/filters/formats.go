package filters

import (
	"errors"
	"strings"

	"github.com/runner/runner/internal/python"
	"github.com/runner/runner/internal/value"
)

func formats() python.Table {
	const jsonOptions = "ensure_ascii= separators= allow_nan= skipkeys= vault_to_text= preprocess_unsafe="
	return python.Table{
		"to_json": python.Define("a indent= sort_keys= "+jsonOptions, func(a *python.Args) (value.Value, error) {
			return toJSON(a, a.Value("indent"), a.Flag("sort_keys"), a.Value("separators"))
		}),
		"to_nice_json": python.Define("a indent? sort_keys? "+jsonOptions, func(a *python.Args) (value.Value, error) {
			return toJSON(a, a.Or("indent", value.Int(4)), a.FlagOr("sort_keys", true), pair(",", ": "))
		}),
		"tojson": python.Define("a indent?", func(a *python.Args) (value.Value, error) {
			text := python.Must(python.JSON(a.Value("a"), python.JSONOptions{Indent: margin(a.Value("indent")), SortKeys: true, ASCII: true}))
			return value.String(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text)), nil
		}),
		"from_json": python.Define("a", func(a *python.Args) (value.Value, error) {
			v, err := value.FromJSON(a.Text("a"))
			if err != nil && a.Value("a").HasSecret() {
				err = errors.New("invalid JSON")
			}
			return v, err
		}),
		"to_yaml": python.Define("a indent= default_flow_style= width= sort_keys=", func(a *python.Args) (value.Value, error) {
			return python.Text(value.YAML(a.Value("a"), a.Int("indent", 2), !a.Has("default_flow_style")))
		}),
		"to_nice_yaml": python.Define("a indent? default_flow_style= width= sort_keys=", func(a *python.Args) (value.Value, error) {
			return python.Text(value.YAML(a.Value("a"), a.Int("indent", 4), false))
		}),
		"from_yaml": python.Define("data", func(a *python.Args) (value.Value, error) {
			if !a.Value("data").IsString() {
				return a.Value("data"), nil
			}
			node, problems := value.ParseYAML("", []byte(a.Text("data")))
			if problems.Err() != nil {
				return value.Null(), errors.New(problems.Error())
			}
			return node.Raw(), nil
		}),
	}
}

// margin is json.dumps's indent: none, a number of spaces or a text.
func margin(indent value.Value) *string {
	if indent.IsNull() {
		return nil
	} else if indent.IsString() {
		return new(indent.AsString())
	}
	return new(python.Must(python.Operate("*", value.String(" "), indent)).AsString())
}

func toJSON(a *python.Args, indent value.Value, sortKeys bool, separators value.Value) (value.Value, error) {
	options := python.JSONOptions{Indent: margin(indent), SortKeys: sortKeys, ASCII: a.FlagOr("ensure_ascii", true)}
	if !separators.IsNull() {
		if options.Separators = value.List(python.Must(python.Iterate(separators))...).Texts(); len(options.Separators) != 2 {
			return separators, errors.New("separators must be two strings")
		}
	}
	return python.Text(python.JSON(a.Value("a"), options))
}

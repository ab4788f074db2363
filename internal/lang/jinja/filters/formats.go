package filters

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

func formats(d Dialect) python.Table {
	const jsonOptions = "ensure_ascii= separators= allow_nan= skipkeys= vault_to_text= preprocess_unsafe="
	const yamlOptions = "width= sort_keys= default_flow_style= default_style= explicit_start= explicit_end="
	return python.Table{
		"to_json": python.Define("a indent= sort_keys= "+jsonOptions, func(a *python.Args) (value.Value, error) {
			return d.toJSON(a, a.Value("indent"), a.Flag("sort_keys"), a.Value("separators"))
		}),
		"to_nice_json": python.Define("a indent? sort_keys? "+jsonOptions, func(a *python.Args) (value.Value, error) {
			return d.toJSON(a, a.Or("indent", value.Int(4)), a.FlagOr("sort_keys", true), pair(",", ": "))
		}),
		"tojson": python.Define("a indent?", func(a *python.Args) (value.Value, error) {
			text := python.Must(python.JSON(a.Value("a"),
				python.JSONOptions{Indent: margin(a.Value("indent")), SortKeys: true, ASCII: true}))
			return python.Markup(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text)), nil
		}),
		"from_json": python.Define("a", func(a *python.Args) (value.Value, error) {
			v, err := value.FromJSON(a.Text("a"))
			if err != nil && a.Value("a").HasSecret() {
				err = errors.New("invalid JSON")
			}
			return v, err
		}),
		"to_yaml": python.Define("a indent= "+yamlOptions, func(a *python.Args) (value.Value, error) {
			return toYAML(a, 2, value.Null())
		}),
		"to_nice_yaml": python.Define("a indent? "+yamlOptions, func(a *python.Args) (value.Value, error) {
			return toYAML(a, 4, value.Bool(false))
		}),
		"from_yaml": python.Define("data", func(a *python.Args) (value.Value, error) {
			if !a.Value("data").IsString() {
				return a.Value("data"), nil
			}
			switch documents := yamlDocuments(a); len(documents) {
			case 0:
				return value.Null(), nil
			case 1:
				return documents[0], nil
			}
			return value.Null(), errors.New("the text has several documents. Use from_yaml_all")
		}),
		"from_yaml_all": python.Define("data", func(a *python.Args) (value.Value, error) {
			if a.Has("data") && !a.Value("data").IsString() {
				return a.Value("data"), nil
			}
			return value.List(yamlDocuments(a)...), nil
		}),
		"pprint": python.Define("value", func(a *python.Args) (value.Value, error) {
			return python.Text(python.Pretty(a.Value("value")))
		}),
	}
}

func yamlDocuments(a *python.Args) (documents []value.Value) {
	nodes, problems := value.ParseYAMLDocuments("", []byte(a.Value("data").AsString()))
	if problems.Err() != nil && a.Value("data").HasSecret() {
		signature.Refuse(errors.New("invalid YAML"))
	} else if problems.Err() != nil {
		last := problems[len(problems)-1]
		signature.Refuse(fmt.Errorf("line %d of the text: %s", last.Where.Line, last.Error()))
	}
	for _, node := range nodes {
		documents = append(documents, node.Raw())
	}
	return documents
}

func toYAML(a *python.Args, indent int, flow value.Value) (value.Value, error) {
	style := value.YAMLStyle{Indent: a.Int("indent", indent), Start: a.Flag("explicit_start"), End: a.Flag("explicit_end")}
	if a.Has("width") {
		style.Width = int(min(a.Float("width"), math.MaxInt32))
	}
	flow = a.Or("default_flow_style", flow)
	if python.Must(python.Truth(flow)) {
		style.Flow = value.FlowAlways
	} else if !flow.IsNull() {
		style.Flow = value.FlowNever
	}
	style.Quote = (choice(a, "default_style", "", `'`, `"`, "|") + "\x00")[0]
	if !a.FlagOr("sort_keys", true) {
		return python.Text(style.Print(a.Value("a")))
	}
	return python.Text(style.Print(python.SortKeys(a.Value("a"))))
}

// margin is json.dumps's indent: none, a number of spaces or a text.
func margin(indent value.Value) *string {
	if indent.IsNull() {
		return nil
	}
	if indent.IsString() {
		return new(indent.AsString())
	}
	return new(python.Must(python.Operate("*", value.String(" "), indent)).AsString())
}

func (d Dialect) toJSON(a *python.Args, indent value.Value, sortKeys bool, separators value.Value) (value.Value, error) {
	options := python.JSONOptions{
		Indent: margin(indent), SortKeys: sortKeys, KeysAsText: d < OlderAnsible, ASCII: a.FlagOr("ensure_ascii", true),
	}
	if !separators.IsNull() {
		options.Separators = value.List(python.Must(python.Iterate(separators))...).Texts()
		if len(options.Separators) != 2 {
			return separators, errors.New("separators must be two strings")
		}
	}
	return python.Text(python.JSON(a.Value("a"), options))
}

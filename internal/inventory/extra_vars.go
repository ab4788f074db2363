package inventory

import (
	"errors"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// ExtraVars reads the -e flags: "k=v", JSON or YAML, or "@file". The result has a layer for each.
func ExtraVars(env *eval.Env, flags []string) (layers []value.Vars, problems source.Problems) {
	const origin = "-e"
	for _, flag := range flags {
		vars := value.Vars{}
		var found source.Problems
		flag = strings.TrimSpace(flag)
		switch {
		case strings.HasPrefix(flag, "@"):
			vars, found = readVars(env, source.ExpandHome(flag[1:]))
		case strings.HasPrefix(flag, "{") || strings.HasPrefix(flag, "["):
			vars, found = mapOfVars(value.ParseYAML(origin, []byte(flag)))
		default:
			words, err := shellquote.Split(protectJinja(flag))
			for _, word := range words {
				key, text, ok := strings.Cut(word, "=")
				vars[key] = value.TextNode(text, source.Line(origin, 0))
				if !ok || key == "" {
					err = errors.New("expected name=value, JSON or @file. Quote a value that has spaces: -e 'name=\"a b\"'")
				}
			}
			found = source.At(source.Line(origin, 0), err)
		}
		layers = append(layers, vars)
		problems = append(problems, found...)
	}
	return layers, problems
}

// protectJinja keeps an unquoted {{ … }} in one word, and backslashes as they are.
func protectJinja(flag string) string {
	var out []byte
	var quote byte
	inside := false
	for i := range len(flag) {
		c := flag[i]
		switch {
		case quote == 0 && strings.HasPrefix(flag[i:], "{{"):
			inside = true
		case inside && strings.HasPrefix(flag[i:], "}}"):
			inside = false
		case inside && c < 0x80, quote == 0 && c == '\\' && !strings.ContainsAny(flag[i+1:min(i+2, len(flag))], ` "'`):
			out = append(out, '\\')
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		out = append(out, c)
	}
	return string(out)
}

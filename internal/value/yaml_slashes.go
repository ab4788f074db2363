package value

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Ansible reads "\/" as a slash, and roles have it in regular expressions. The library refuses that escape,
// so it travels as one of the same length that the library knows, in a text that does not use that one.
const standIn, standInMeans = `\P`, "\u2029"

func hideEscapedSlashes(text []byte) (_ []byte, hidden bool) {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if !has(`\/`) || has(standIn) || has(standInMeans) || has(`\u2029`) || has(`\U00002029`) {
		return text, false
	}
	return []byte(strings.NewReplacer(`\\`, `\\`, `\/`, standIn).Replace(string(text))), true
}

func restoreEscapedSlashes(y *yaml.Node) {
	if y.Style&yaml.DoubleQuotedStyle != 0 {
		y.Value = strings.ReplaceAll(y.Value, standInMeans, "/")
	} else {
		y.Value = strings.ReplaceAll(y.Value, standIn, `\/`)
	}
	for _, inner := range y.Content {
		restoreEscapedSlashes(inner)
	}
}

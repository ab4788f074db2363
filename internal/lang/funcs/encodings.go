package funcs

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"github.com/runner/runner/internal/value"
)

// encodings holds those of Terraform that differ from Ansible's, and json.
func encodings() map[string]value.Func {
	fromYAML := Define("text", func(a Args) (value.Value, error) {
		node, problems := value.ParseYAML("the text", []byte(a.Text("text")))
		if err := problems.Err(); err != nil {
			return value.Null(), errors.New(err.Error())
		}
		return node.Raw(), nil
	})
	return map[string]value.Func{
		"base64decode": Define("text", func(a Args) (value.Value, error) {
			plain, err := base64.StdEncoding.DecodeString(strings.TrimSpace(a.Text("text")))
			return value.String(string(plain)), err
		}),
		"base64sha256": onText(func(text string) string {
			sum := sha256.Sum256([]byte(text))
			return base64.StdEncoding.EncodeToString(sum[:])
		}),
		"yamldecode": fromYAML, "from_yaml": fromYAML,
		"yamlencode": Define("value indent?", func(a Args) (value.Value, error) {
			text, err := value.YAML(a.Value("value"), a.IntOr("indent", 2))
			return value.String(text), err
		}),
		"json":      Define("value", func(a Args) (value.Value, error) { return value.String(a.Value("value").JSON()), nil }),
		"urlencode": onText(url.QueryEscape),
	}
}

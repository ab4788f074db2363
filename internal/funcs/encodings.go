package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"net/url"
	"strings"

	"github.com/runner/runner/internal/value"
)

func encodings() map[string]value.Func {
	encode := onText(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) })
	decode := Define("text", func(a Args) (value.Value, error) {
		plain, err := base64.StdEncoding.DecodeString(strings.TrimSpace(a.Text("text")))
		return value.String(string(plain)), err
	})
	fromJSON := Define("text", func(a Args) (value.Value, error) { return value.FromJSON(a.Text("text")) })
	fromYAML := Define("text", func(a Args) (value.Value, error) {
		node, problems := value.ParseYAML("the text", []byte(a.Text("text")))
		if err := problems.Err(); err != nil {
			return value.Null(), fmt.Errorf("%s", err.Error())
		}
		return node.Raw(), nil
	})
	table := map[string]value.Func{
		"base64encode": encode, "b64encode": encode, "base64decode": decode, "b64decode": decode,
		"jsondecode": fromJSON, "from_json": fromJSON, "yamldecode": fromYAML, "from_yaml": fromYAML,
		"yamlencode": toYAML(2, false), "to_nice_yaml": toYAML(4, false), "to_yaml": toYAML(2, true),
		"to_json": toJSON(0), "to_nice_json": toJSON(4),
		"json":      Define("value", func(a Args) (value.Value, error) { return value.String(a.Value("value").JSON()), nil }),
		"urlencode": onText(url.QueryEscape),
		"hash": Define("text algorithm?", func(a Args) (value.Value, error) {
			return digest(a.TextOr("algorithm", "sha1"), a.Text("text"))
		}),
		"base64sha256": onText(func(text string) string {
			sum := sha256.Sum256([]byte(text))
			return base64.StdEncoding.EncodeToString(sum[:])
		}),
	}
	for name, algorithm := range map[string]string{"md5": "md5", "sha1": "sha1", "checksum": "sha1",
		"sha256": "sha256", "sha512": "sha512"} {
		table[name] = Define("text", func(a Args) (value.Value, error) { return digest(algorithm, a.Text("text")) })
	}
	return table
}

// Hash starts a checksum by its usual name.
func Hash(algorithm string) (hash.Hash, error) {
	start, ok := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}[algorithm]
	if !ok {
		return nil, fmt.Errorf("unknown hash algorithm %q", algorithm)
	}
	return start(), nil
}

func digest(algorithm, text string) (value.Value, error) {
	h, err := Hash(algorithm)
	if err != nil {
		return value.Null(), err
	}
	h.Write([]byte(text))
	return value.String(hex.EncodeToString(h.Sum(nil))), nil
}

func toJSON(indent int) value.Func {
	return Define("value indent? sort_keys= ensure_ascii=", func(a Args) (value.Value, error) {
		style := value.JSONStyle{
			Indent: min(a.IntOr("indent", indent), 16), Spaced: true, ASCII: !a.Has("ensure_ascii") || a.Flag("ensure_ascii"),
		}
		return value.String(string(style.Append(nil, a.Value("value"), 0))), nil
	})
}

func toYAML(indent int, flowLeaves bool) value.Func {
	return Define("value indent? width= sort_keys= default_flow_style=", func(a Args) (value.Value, error) {
		flow := flowLeaves && !a.Has("default_flow_style") || a.Flag("default_flow_style")
		text, err := value.YAML(a.Value("value"), a.IntOr("indent", indent), flow)
		return value.String(text), err
	})
}

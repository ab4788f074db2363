package expr

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/distribution/reference"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/kubeconfig"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// functionNames lists everything that an expression may call.
func (e *Env) functionNames() []string {
	names := slices.AppendSeq([]string{
		"abspath", "can", "defined", "env", "file", "filebase64", "fileexists", "filesha256", "image",
		"kubeconfig", "sensitive", "templatefile", "try",
	}, maps.Keys(e.functions))
	slices.Sort(names)
	return names
}

// Function finds a function: one that needs this scope, or a pure one.
func (s *Scope) Function(name string) (funcs.Func, bool) {
	switch name {
	case "env":
		return funcs.Define("name", func(a funcs.Args) (cty.Value, error) { return cty.StringVal(os.Getenv(a.Text("name"))), nil }), true
	case "abspath":
		return funcs.Define("path", func(a funcs.Args) (cty.Value, error) {
			absolute, err := filepath.Abs(a.Text("path"))
			return cty.StringVal(absolute), err
		}), true
	case "file", "filebase64", "filesha256", "fileexists":
		return funcs.Define("path", func(a funcs.Args) (cty.Value, error) { return s.file(name, a.Text("path")) }), true
	case "sensitive":
		return funcs.Define("value", func(a funcs.Args) (cty.Value, error) {
			s.env.Secrets.AddValue(a.Value("value"))
			return a.Value("value"), nil
		}), true
	case "templatefile":
		return funcs.Define("path vars?", s.templateFile), true
	case "kubeconfig":
		return funcs.Define("path context?", s.kubeconfig), true
	case "image":
		return funcs.Define("reference", s.image), true
	}
	fn, ok := s.env.functions[name]
	return fn, ok
}

func (s *Scope) file(function, name string) (cty.Value, error) {
	found, err := s.env.Files.Find(s.source.Dirs("files"), name)
	if function == "fileexists" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return cty.BoolVal(err == nil), nil
	} else if err != nil {
		return cty.NilVal, err
	}
	data, err := s.env.ReadFile(found)
	switch {
	case err != nil:
		return cty.NilVal, err
	case function == "filebase64":
		return cty.StringVal(base64.StdEncoding.EncodeToString(data)), nil
	case function == "filesha256":
		return cty.StringVal(fmt.Sprintf("%x", sha256.Sum256(data))), nil
	case !utf8.Valid(data):
		return cty.NilVal, fmt.Errorf("%s is not UTF-8 text. Use filebase64", found)
	}
	return cty.StringVal(string(data)), nil
}

// ReadFile returns a file's bytes, decrypted if it is a vault, whose content is then a secret.
func (e *Env) ReadFile(name string) ([]byte, error) {
	data, err := e.Files.Bytes(name)
	if err != nil || !vault.IsEncrypted(data) {
		return data, err
	}
	if data, err = e.Vault.Decrypt(data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	e.Secrets.Add(string(data))
	return data, nil
}

func (s *Scope) templateFile(a funcs.Args) (cty.Value, error) {
	inner := &Scope{env: s.env, source: s.source, trail: s.trail, extra: value.Fields(a.Value("vars"))}
	text, err := inner.Template(a.Text("path"))
	if errors.Is(err, value.ErrUnknown) {
		return cty.DynamicVal, nil
	}
	return cty.StringVal(string(text)), err
}

// kubeconfig reads from inventory_dir, as the kube module does, so that both mean the same file.
func (s *Scope) kubeconfig(a funcs.Args) (cty.Value, error) {
	dir, err := s.Variable("inventory_dir")
	if err != nil {
		return cty.NilVal, err
	}
	file := source.Join(value.Text(dir), a.Text("path"))
	text, err := s.env.ReadFile(file)
	if err != nil {
		return cty.NilVal, err
	}
	text, secrets, err := kubeconfig.Portable(text, file, a.TextOr("context", ""))
	s.env.Secrets.AddValue(value.Strings(secrets))
	return cty.StringVal(string(text)), err
}

// image moves a reference to image_registry, keeping its path, tag and digest.
func (s *Scope) image(a funcs.Args) (cty.Value, error) {
	given := a.Text("reference")
	named, err := reference.ParseNormalizedNamed(given)
	if err != nil {
		return cty.NilVal, fmt.Errorf("%q is not an image reference: %w", given, err)
	}
	registry, err := s.Variable("image_registry")
	if err != nil && !value.IsUndefined(err) {
		return cty.NilVal, err
	}
	if err == nil && !registry.IsKnown() {
		return cty.UnknownVal(cty.String), nil
	}
	result := given
	if err == nil && value.IsString(registry) && registry.AsString() != "" {
		if prefix := strings.TrimRight(registry.AsString(), "/") + "/"; !strings.HasPrefix(given, prefix) {
			result = prefix + strings.TrimPrefix(named.String(), reference.Domain(named)+"/")
		}
	}
	s.source.UseImage(given, result)
	return cty.StringVal(result), nil
}

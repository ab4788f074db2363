package eval

import (
	"context"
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

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func scopeFunctionNames() []string {
	return []string{
		"abspath", "env", "file", "filebase64", "fileexists", "fileset", "filesha256", "image", "kubeconfig", "sensitive", "templatefile",
	}
}

// Function finds a function: one that needs this scope, or a pure one. Whatever it makes from a secret is a secret.
func (s *Scope) Function(name string) (value.Func, bool) {
	fn, ok := s.function(name)
	return func(args []value.Value, named map[string]value.Value) (value.Value, error) {
		if s.trail.ctx.Err() != nil {
			return value.Null(), context.Cause(s.trail.ctx)
		}
		v, err := fn(args, named)
		inputs := slices.AppendSeq(slices.Clip(args), maps.Values(named))
		if err == nil {
			return s.Derive(v, inputs...), nil
		}
		if slices.ContainsFunc(inputs, value.Value.HasSecret) && !errors.As(err, new(*source.Problem)) && !value.IsUndefined(err) {
			return v, errWithSecret
		}
		return v, err
	}, ok
}

// errWithSecret stands in for the message of a library, which may quote a part of what it was given.
var errWithSecret = errors.New("it failed on a secret, so the cause is not shown. Try it on a value that is none")

func (s *Scope) function(name string) (value.Func, bool) {
	switch name {
	case "env":
		return funcs.Define("name", func(a funcs.Args) (value.Value, error) { return value.String(os.Getenv(a.Text("name"))), nil }), true
	case "abspath":
		return funcs.Define("path", func(a funcs.Args) (value.Value, error) {
			absolute, err := filepath.Abs(a.Text("path"))
			return value.String(absolute), err
		}), true
	case "file", "filebase64", "filesha256", "fileexists":
		return funcs.Define("path", func(a funcs.Args) (value.Value, error) { return s.file(name, a.Text("path")) }), true
	case "fileset":
		return funcs.Define("path pattern", s.fileSet), true
	case "sensitive":
		return funcs.Define("value", func(a funcs.Args) (value.Value, error) {
			return s.env.Secrets.Mark(a.Value("value")), nil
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

func (s *Scope) file(function, name string) (value.Value, error) {
	found, err := s.Files().Find(s.Dirs("files"), name)
	if function == "fileexists" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return value.Bool(err == nil), nil
	}
	if err != nil {
		return value.Null(), err
	}
	data, err := s.Files().Read(found)
	text := s.env.Secrets.Recognize(value.String(string(data)))
	switch {
	case errors.Is(err, source.ErrPending):
		return value.Unknown(), nil
	case err != nil:
		return value.Null(), err
	case function == "filebase64":
		return s.Derive(value.String(base64.StdEncoding.EncodeToString(data)), text), nil
	case function == "filesha256":
		return value.String(fmt.Sprintf("%x", sha256.Sum256(data))), nil
	case !utf8.Valid(data):
		return value.Null(), fmt.Errorf("%s is not UTF-8 text. Use filebase64", found)
	}
	return text, nil
}

func (s *Scope) templateFile(a funcs.Args) (value.Value, error) {
	inner := s.Again()
	inner.trail = s.trail
	inner.bind(a.Value("vars").Fields())
	text, err := inner.Template(a.Text("path"))
	if errors.Is(err, value.ErrUnknown) {
		return value.Unknown(), nil
	}
	return s.env.Secrets.Recognize(value.String(string(text))), err
}

// kubeconfig reads from inventory_dir, as the kube module does, so that both mean the same file.
func (s *Scope) kubeconfig(a funcs.Args) (value.Value, error) {
	if s.env.extensions.Kubeconfig == nil {
		return value.Null(), errors.New("it needs the Kubernetes modules")
	}
	dir, err := s.Variable("inventory_dir")
	if err != nil {
		return value.Null(), err
	}
	file := source.Join(dir.Text(), a.Text("path"))
	text, err := s.Files().Read(file)
	if err != nil {
		return value.Null(), err
	}
	text, secrets, err := s.env.extensions.Kubeconfig(text, file, a.TextOr("context", ""))
	s.env.Secrets.AddValue(value.Strings(secrets))
	return s.env.Secrets.Recognize(value.String(string(text))), err
}

// image moves a reference to image_registry, keeping its path, tag and digest.
func (s *Scope) image(a funcs.Args) (value.Value, error) {
	given := a.Text("reference")
	named, err := reference.ParseNormalizedNamed(given)
	if err != nil {
		return value.Null(), fmt.Errorf("%q is not an image reference: %w", given, err)
	}
	registry, err := s.Variable("image_registry")
	if err != nil && !value.IsUndefined(err) {
		return value.Null(), err
	}
	if err == nil && !registry.IsKnown() {
		return value.Unknown(), nil
	}
	result := given
	if err == nil && registry.IsString() && registry.AsString() != "" {
		if prefix := strings.TrimRight(registry.AsString(), "/") + "/"; !strings.HasPrefix(given, prefix) {
			result = prefix + strings.TrimPrefix(named.String(), reference.Domain(named)+"/")
		}
	}
	s.source.UseImage(given, result)
	return value.String(result), nil
}

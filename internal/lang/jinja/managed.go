package jinja

import (
	"errors"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// File is a template file: the name that the task or the lookup gives, and where that was found.
type File struct{ Name, Path string }

var managedField = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)

// Managed fills in the setting ansible_managed for a template: {file}, {host}, {uid}, the time of its last change, and then Jinja.
func (r *Renderer) Managed(format string, file File, scope Scope) (_ value.Value, err error) {
	fields := map[string]string{
		"{{": "{", "}}": "}", "{file}": "{{ template_path }}", "{host}": "{{ template_host }}", "{uid}": "{{ template_uid }}",
	}
	text := managedField.ReplaceAllStringFunc(format, func(field string) string {
		if fields[field] == "" {
			err = errors.New("the setting ansible_managed has a field other than {file}, {host} and {uid}. Write a brace itself twice")
		}
		return fields[field]
	})
	if err == nil && strings.Contains(text, "%") {
		text, err = withTimeOf(file.Path, text, scope.Files())
	}
	if err != nil {
		return value.Null(), err
	}
	where := source.Position{File: file.Path}
	t, err := r.parse(text, valueOptions(), template{where: where})
	if err != nil {
		return value.Null(), err
	}
	run := r.start(scope)
	run.root = &template{Template: t.Template, where: where, isFile: true}
	return run.evaluate(t)
}

func withTimeOf(file, format string, files *source.Files) (string, error) {
	info, err := files.Stat(file)
	if err != nil {
		return "", err
	}
	return python.Strftime(python.Time{At: info.ModTime(), Zoned: true}, format)
}

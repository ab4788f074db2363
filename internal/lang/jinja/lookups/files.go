package lookups

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// read returns the file that name means on the search path. What a vault holds is a secret.
func read(c Controller, name string) (value.Value, error) {
	path, err := c.Files().Find(c.Dirs("files"), name)
	if err != nil {
		return value.Null(), err
	}
	data, err := c.Files().Read(path)
	if errors.Is(err, source.ErrPending) {
		return value.Unknown(), value.ErrUnknown
	}
	if c.Files().IsSecret(path) {
		return value.String(string(data)).MarkSecret(), err
	}
	return value.String(string(data)), err
}

func file(c Controller) *python.Function {
	return perText("rstrip= lstrip=", func(name string, a *python.Args) (value.Value, error) {
		content := python.Must(read(c, name))
		text := content.AsString()
		if a.Flag("lstrip") {
			text = strings.TrimLeftFunc(text, python.IsSpace)
		}
		if a.FlagOr("rstrip", true) {
			text = strings.TrimRightFunc(text, python.IsSpace)
		}
		return content.Like(value.String(text)), nil
	})
}

func unvault(c Controller) *python.Function {
	return perText("", func(name string, _ *python.Args) (value.Value, error) { return read(c, name) })
}

func template(c Controller) *python.Function {
	return perText("template_vars= convert_data= jinja2_native= **settings", func(name string, a *python.Args) (value.Value, error) {
		options := syntax.Defaults()
		for setting, v := range a.Keywords.Entries() {
			if err := options.Set(setting.Text(), v.Text()); err != nil {
				return v, err
			}
		}
		path := python.Must(c.Files().Find(c.Dirs("templates"), name))
		return c.Template(name, path, options, a.Value("template_vars"), a.FlagOr("convert_data", true))
	})
}

func fileGlob(c Controller) *python.Function {
	return perTerm("", func(term value.Value, _ *python.Args) ([]value.Value, error) {
		parent, pattern := filepath.Split(textOf(term))
		for _, dir := range globDirs(c, parent) {
			if found := filters.Glob(python.Must(filepath.Abs(filepath.Join(dir, pattern)))); len(found) > 0 {
				return value.Strings(found).Items(), nil
			}
		}
		return nil, nil
	})
}

// globDirs is only the first folder of that name, if a pattern names one. As in Ansible, that name is no pattern.
func globDirs(c Controller, parent string) []string {
	if parent == "" {
		return c.Dirs("files")
	}
	found, err := c.Files().Find(c.Dirs("files"), parent)
	if err != nil {
		return nil
	}
	return []string{found}
}

func firstFound(c Controller) *python.Function {
	return python.Define("*terms files= paths= skip=", func(a *python.Args) (value.Value, error) {
		search := candidates{paths: a.Value("paths"), skip: a.Value("skip")}
		search.add(value.List(a.Rest...))
		if len(a.Rest) == 0 {
			search.add(a.Value("files"))
		}
		for _, name := range search.names {
			found, err := c.Files().Find(c.Dirs("files"), name)
			if err != nil {
				continue
			}
			if !source.IsBuiltin(found) {
				found = python.Must(filepath.Abs(found))
			}
			return value.List(value.String(found)), nil
		}
		if skip, _ := search.skip.ToBool(); skip {
			return value.List(), nil
		}
		return value.Null(), errors.New("none of the files exists. Give skip=true to allow that")
	})
}

// candidates collects the files that first_found tries. A map among the terms brings its own options.
type candidates struct {
	names       []string
	paths, skip value.Value
}

func (c *candidates) add(term value.Value) {
	split := func(v value.Value, separators string) (parts []string) {
		for leaf := range v.Leaves() {
			parts = append(parts, strings.FieldsFunc(leaf.AsString(), func(r rune) bool { return strings.ContainsRune(separators, r) })...)
		}
		return parts
	}
	for _, inner := range term.Items() {
		c.add(inner)
	}
	if term.IsMap() {
		c.paths, c.skip, term = term.Field("paths"), term.Field("skip"), term.Field("files")
	} else if term.IsList() {
		return
	}
	dirs := split(c.paths, ",:;")
	if dirs == nil {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		for _, name := range split(term, ",;") {
			c.names = append(c.names, source.Join(dir, name))
		}
	}
}

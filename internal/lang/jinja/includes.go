package jinja

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// load reads and parses a template file, once in a rendering.
func (r *run) load(file string, options syntax.Options) (*template, error) {
	if t := r.files[file]; t != nil && t.options == options {
		return t, nil
	}
	text, err := r.scope.Files().Template(file)
	if errors.Is(err, source.ErrPending) {
		return nil, value.ErrUnknown
	}
	if err != nil {
		return nil, err
	}
	t, err := r.parse(string(text), options, template{where: source.Position{File: file}, isFile: true,
		isSecret: r.scope.Files().IsSecret(file)})
	if err != nil {
		return nil, err
	}
	if r.files == nil {
		r.files = map[string]*template{}
	}
	r.files[file] = t
	return t, nil
}

// find loads the first template that exists of those that e names. It is nil if there is none, or the name is unknown.
func (r *run) find(e syntax.Expr, f *frame, optional bool) (t *template, known bool) {
	names, err := python.Data(r.settled(r.eval(e, f)))
	if !names.IsList() {
		names = value.List(names)
	}
	if err == nil {
		t, err = r.loadFirst(names.Items())
	}
	mayBeMissing := optional && errors.Is(err, fs.ErrNotExist)
	if err != nil && !mayBeMissing {
		r.fail(e.Offset(), err)
	}
	return t, !errors.Is(err, value.ErrUnknown)
}

func (r *run) loadFirst(names []value.Value) (t *template, notFound error) {
	dirs := r.scope.Dirs("templates")
	if r.root.isFile {
		dirs = append([]string{source.Dir(r.root.where.File)}, dirs...)
	}
	for _, name := range names {
		if clean := path.Clean(name.Text()); path.IsAbs(clean) || strings.HasPrefix(clean, "..") || strings.HasPrefix(clean, "~") {
			return nil, fmt.Errorf("%s is outside the template folders", name.Shown())
		}
		file, err := r.scope.Files().Find(dirs, name.Text())
		if err == nil {
			return r.load(file, r.root.Inherited)
		}
		notFound = err
	}
	return nil, notFound
}

// enter runs another template, with or without the names that f sees.
func (r *run) enter(at syntax.At, t *template, f *frame, withContext bool, out *output) *frame {
	top := &frame{isolated: true}
	if withContext {
		top = f.child()
	}
	r.chain = append(r.chain, path.Base(t.where.File))
	r.nested(at, t, func() { r.page(t, top, out) })
	r.chain = r.chain[:len(r.chain)-1]
	return top
}

func (r *run) include(s *syntax.Include, f *frame, out *output) {
	if t, known := r.find(s.Template, f, s.IgnoreMissing); t != nil {
		r.enter(s.At, t, f, s.Context, out)
	} else if !known {
		out.unknown = true
	}
}

// module is an imported template: the names that it set, and what it printed.
type module struct {
	names *frame
	body  value.Value
}

func (*module) TypeName() string { return "an imported template" }

func (m *module) Attribute(name string) (value.Value, bool) {
	if i := slices.Index(m.names.names, name); i >= 0 && !strings.HasPrefix(name, "_") {
		return m.names.values[i], true
	}
	return value.Null(), false
}

func (r *run) importNames(s *syntax.Import, f *frame) {
	imported := value.Unknown()
	if t, _ := r.find(s.Template, f, false); t != nil {
		var out output
		names := r.enter(s.At, t, f, s.Context, &out)
		imported = value.Wrap(&module{names, r.result(&out)})
	}
	if s.As != "" {
		f.set(s.As, imported)
	}
	for i, name := range s.Names {
		f.set(s.Aliases[i], r.item(s.Template, imported, value.String(name)))
	}
}

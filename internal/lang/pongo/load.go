package pongo

import (
	"errors"
	"io"
	"path"
	"strings"

	"github.com/flosch/pongo2/v6"

	"github.com/runner/runner/internal/source"
)

type pongoTemplate struct {
	name   string
	parsed *pongo2.Template
	sites  []site
	// texts holds what the template and its includes said when they were parsed, by file. Built-in ones never change.
	texts map[string]string
}

func (t *pongoTemplate) isStale(files *source.Files) bool {
	for file, parsed := range t.texts {
		if now, err := files.Text(file); err != nil || string(now) != parsed {
			return true
		}
	}
	return false
}

// pongoLoader hands pongo2 rewritten text, and only from the template folders.
type pongoLoader struct {
	files     *source.Files
	dirs      []string
	template  *pongoTemplate
	rewritten map[string]rewritten
	chain     []string
	err       error
}

type rewritten struct {
	file, text string
	marks      []mark
}

func (l *pongoLoader) Abs(_, name string) string { return name }

func (l *pongoLoader) Get(name string) (io.Reader, error) {
	text, err := l.load(name)
	if err != nil && l.err == nil {
		l.err = err
	}
	return strings.NewReader(text), err
}

func (l *pongoLoader) load(name string) (string, error) {
	l.chain = append(l.chain, path.Base(name))
	if len(l.chain) > maxIncludes {
		return "", tooManyIncludes(l.chain)
	}
	if known, ok := l.rewritten[name]; ok {
		return known.text, nil
	}
	file := name
	if len(l.chain) > 1 {
		var err error
		file, err = findInclude(l.files, l.dirs, name)
		if err != nil {
			return "", err
		}
	}
	text, err := l.files.Text(file)
	if err != nil {
		return "", err
	}
	if !source.IsBuiltin(file) {
		l.template.texts[file] = string(text)
	}
	if l.files.IsSecret(file) && l.files.OnSecret != nil {
		l.files.OnSecret(string(text))
	}
	out, marks, err := (&pongoRewriter{template: l.template, file: file}).rewrite(string(text))
	l.rewritten[name] = rewritten{file, out, marks}
	return out, err
}

func parse(files *source.Files, name string, dirs []string) (*pongoTemplate, error) {
	template := &pongoTemplate{name: name, texts: map[string]string{}}
	loader := &pongoLoader{
		files: files, dirs: append([]string{source.Dir(name)}, dirs...), template: template, rewritten: map[string]rewritten{},
	}
	var err error
	template.parsed, err = pongo2.NewSet(name, loader).FromFile(name)
	if loader.err != nil {
		return nil, source.At(source.Line(name, 0), loader.err)
	}
	var failure *pongo2.Error
	if errors.As(err, &failure) {
		in, ok := loader.rewritten[failure.Filename]
		if !ok {
			in = loader.rewritten[name]
		}
		return nil, source.Errorf(source.Line(in.file, in.lineOf(failure)), "Invalid template", "%v", failure.OrigError)
	}
	return template, err
}

func (r rewritten) lineOf(failure *pongo2.Error) int {
	offset, line := failure.Column, 1
	for _, text := range strings.SplitAfter(r.text, "\n")[:min(max(failure.Line-1, 0), strings.Count(r.text, "\n"))] {
		offset += len(text)
	}
	for _, m := range r.marks {
		if m.offset < offset {
			line = m.line
		}
	}
	return line
}

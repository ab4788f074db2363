// Package ini reads INI files as Python's configparser does, which is how Ansible reads ansible.cfg, local facts and
// the files of the lookup ini. An inventory has a format of its own.
package ini

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// defaults is the section whose entries all others inherit.
const defaults = "DEFAULT"

// Options are configparser's. With the zero value, keys are in lower case and each needs a value.
type Options struct {
	CaseSensitive, AllowNoValue bool
	// InlineComments lets a ; that follows a space start a comment.
	InlineComments bool
}

// Entry is one setting.
type Entry struct {
	Key, Value string
	// HasValue is false for a key that stands alone.
	HasValue bool
	Line     int
}

// Mistake is a line that cannot be read. It holds none of the file's text, which may be secret.
type Mistake struct {
	Line   int
	Reason string
}

func (m Mistake) Error() string { return fmt.Sprintf("line %d of the file %s", m.Line, m.Reason) }

// File is the sections of a file.
type File struct {
	// Names lists the sections in their order, without DEFAULT.
	Names    []string
	sections map[string]*Section
	options  Options
}

// Parse reads a file. It goes on after a mistake, so that it can return them all.
func Parse(text string, options Options) (*File, []Mistake) {
	p := &parser{File: &File{sections: map[string]*Section{}, options: options}}
	for line := range strings.Lines(text) {
		p.line++
		p.read(line)
	}
	return p.File, p.mistakes
}

type parser struct {
	*File
	line     int
	mistakes []Mistake
	section  *Section
	// open is the entry that a deeper line would continue. indent is its own, and blanks counts the empty lines since.
	open           *Entry
	indent, blanks int
}

func (p *parser) fail(reason string) { p.mistakes = append(p.mistakes, Mistake{p.line, reason}) }

func (p *parser) read(raw string) {
	line := strings.TrimSpace(raw)
	if line == "" {
		p.blanks++
		return
	}
	if line[0] == '#' || line[0] == ';' {
		return
	}
	if p.options.InlineComments {
		line = withoutComment(line)
	}
	indent := len(raw) - len(strings.TrimLeftFunc(raw, unicode.IsSpace))
	closing := strings.LastIndexByte(line, ']')
	switch {
	case p.open != nil && indent > p.indent:
		p.continueEntry(line)
	case line[0] == '[' && closing > 1:
		p.startSection(line[1:closing])
	default:
		p.indent = indent
		p.startEntry(line)
	}
	p.blanks = 0
}

func withoutComment(line string) string {
	for i := 1; i < len(line); i++ {
		if line[i] == ';' && (line[i-1] == ' ' || line[i-1] == '\t') {
			return strings.TrimSpace(line[:i])
		}
	}
	return line
}

func (p *parser) continueEntry(line string) {
	if !p.open.HasValue {
		p.fail("continues a setting that has no value")
	}
	p.open.Value += strings.Repeat("\n", p.blanks+1) + line
}

func (p *parser) startSection(name string) {
	switch {
	case p.sections[name] == nil:
		p.sections[name] = newSection(p.options)
		if name != defaults {
			p.Names = append(p.Names, name)
		}
	case name != defaults:
		p.fail("repeats a section")
	}
	p.section, p.open = p.sections[name], nil
}

func (p *parser) startEntry(line string) {
	p.open = nil
	entry := Entry{Key: line, Line: p.line}
	if at := strings.IndexAny(line, "=:"); at >= 0 {
		entry = Entry{Key: strings.TrimSpace(line[:at]), Value: strings.TrimSpace(line[at+1:]), HasValue: true, Line: p.line}
	}
	if p.section == nil || entry.Key == "" || !entry.HasValue && !p.options.AllowNoValue {
		p.fail("is neither a new section nor a setting in one")
		return
	}
	if _, repeated := p.section.Get(entry.Key); repeated {
		p.fail("repeats a setting")
	}
	p.open = p.section.put(entry)
}

// Section returns the entries of a section, after those that it inherits from DEFAULT.
func (f *File) Section(name string) (_ *Section, found bool) {
	merged := newSection(f.options)
	if f.sections[name] == nil {
		return merged, false
	}
	var inherited []Entry
	if f.sections[defaults] != nil {
		inherited = f.sections[defaults].Entries
	}
	for _, entry := range slices.Concat(inherited, f.sections[name].Entries) {
		merged.put(entry)
	}
	return merged, true
}

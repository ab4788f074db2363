// Package config reads ansible.cfg and the ANSIBLE_* variables: the settings that a playbook in YAML expects.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// reader gives each setting from the environment or else from the file, and collects the mistakes in them.
type reader struct {
	file     string
	entries  map[string]entry
	problems source.Problems
}

// entry is a setting's text. dir is what a relative path in it starts from.
type entry struct {
	text, dir string
	where     source.Position
}

// find returns the first ansible.cfg in Ansible's order, or "".
func (r *reader) find() string {
	candidates := []string{"ansible.cfg", source.ExpandHome("~/.ansible.cfg"), "/etc/ansible/ansible.cfg"}
	const worldWritable = 0o002
	if here, err := os.Stat("."); err == nil && here.Mode()&worldWritable != 0 {
		if candidates = candidates[1:]; isFile("ansible.cfg") && os.Getenv("ANSIBLE_CONFIG") == "" {
			r.problems = append(r.problems, source.Warnf(source.Line("ansible.cfg", 0), "This file is not read",
				"As in Ansible, that is because anybody may write in its folder. Set ANSIBLE_CONFIG to read it anyway."))
		}
	}
	if named := source.ExpandHome(os.Getenv("ANSIBLE_CONFIG")); named != "" {
		candidates = append([]string{named, filepath.Join(named, "ansible.cfg")}, candidates...)
	}
	for _, name := range candidates {
		if isFile(name) {
			return name
		}
	}
	return ""
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// parse reads the file as Python's configparser does: a deeper line continues a value, and ; starts a comment after a space.
func (r *reader) parse(text string) {
	section, key, depth := "", "", 0
	for i, raw := range strings.Split(text, "\n") {
		line, _, _ := strings.Cut(strings.ReplaceAll(raw, "\t;", " ;"), " ;")
		indent, where := len(line)-len(strings.TrimLeft(line, " \t")), source.Line(r.file, i+1)
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > depth:
			longer := r.entries[key]
			longer.text = strings.TrimSpace(longer.text + "\n" + line)
			r.entries[key] = longer
		case line[0] == '[' && strings.Contains(line, "]"):
			section, key = line[1:strings.LastIndex(line, "]")], ""
		case section == "" || !strings.ContainsAny(line, "=:"):
			r.problems = append(r.problems, source.Errorf(where, "Invalid line in ansible.cfg",
				"Write name = value, below a section such as [defaults]."))
		default:
			at := strings.IndexAny(line, "=:")
			key, depth = section+"."+strings.ToLower(strings.TrimSpace(line[:at])), indent
			r.entries[key] = entry{unquote(strings.TrimSpace(line[at+1:])), filepath.Dir(r.file), where}
		}
	}
}

func unquote(text string) string {
	if len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	return text
}

// get takes the names of a setting: variables of the environment without ANSIBLE_, and keys as section.key or, in defaults, key.
func (r *reader) get(names string) (entry, bool) {
	for name := range strings.FieldsSeq(names) {
		if name == strings.ToUpper(name) {
			if text := os.Getenv("ANSIBLE_" + name); text != "" {
				return entry{text, ".", source.Line("ANSIBLE_"+name, 0)}, true
			}
		} else if found := cmp.Or(r.entries[name], r.entries["defaults."+name]); found.text != "" {
			return found, true
		}
	}
	return entry{}, false
}

func (r *reader) text(names string) string {
	found, _ := r.get(names)
	return found.text
}

func converted[T any](r *reader, names string, byDefault T, convert func(value.Value) (T, error)) T {
	found, ok := r.get(names)
	if !ok {
		return byDefault
	}
	result, err := convert(value.String(found.text))
	r.problems = append(r.problems, source.At(found.where, err)...)
	return result
}

func (r *reader) flag(names string, byDefault bool) bool {
	return converted(r, names, byDefault, value.Value.ToBool)
}
func (r *reader) number(names string) int { return converted(r, names, 0, value.Value.ToInt) }

func split(text, separator string) (parts []string) {
	for part := range strings.SplitSeq(text, separator) {
		if part = unquote(strings.TrimSpace(part)); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func (r *reader) paths(names, separator string, byDefault ...string) (paths []string) {
	found, ok := r.get(names)
	if !ok {
		return byDefault
	}
	for _, part := range split(found.text, separator) {
		paths = append(paths, found.path(part))
	}
	return paths
}

func (r *reader) path(names string) string {
	if found, ok := r.get(names); ok {
		return found.path(found.text)
	}
	return ""
}

// path leaves a variable that is not set as it was written, as Ansible does.
func (e entry) path(text string) string {
	return source.Join(e.dir, os.Expand(text, func(name string) string { return cmp.Or(os.Getenv(name), "$"+name) }))
}

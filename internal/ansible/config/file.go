// Package config reads ansible.cfg and the ANSIBLE_* variables: the settings that a playbook in YAML expects.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/args"
	"github.com/runner/runner/internal/ansible/ini"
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
		candidates = candidates[1:]
		if isFile("ansible.cfg") && os.Getenv("ANSIBLE_CONFIG") == "" {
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

// parse takes the settings of the file.
func (r *reader) parse(text string) {
	file, mistakes := ini.Parse(text, ini.Options{InlineComments: true})
	for _, mistake := range mistakes {
		r.problems = append(r.problems, source.Errorf(source.Line(r.file, mistake.Line), "Invalid line in ansible.cfg",
			"It %s. Write name = value, below a section such as [defaults], and each of them once.", mistake.Reason))
	}
	for _, name := range file.Names {
		section, _ := file.Section(name)
		for _, setting := range section.Entries {
			text := args.Unquote(strings.TrimSpace(setting.Value))
			r.entries[name+"."+setting.Key] = entry{text, filepath.Dir(r.file), source.Line(r.file, setting.Line)}
		}
	}
}

// get returns the first of a setting's names that is set. A name in capitals is a variable of the environment, without ANSIBLE_.
// Any other is section.key, or a key in the section defaults.
func (r *reader) get(names string) (entry, bool) {
	for name := range strings.FieldsSeq(names) {
		found := cmp.Or(r.entries[name], r.entries["defaults."+name])
		if name == strings.ToUpper(name) {
			found = entry{os.Getenv("ANSIBLE_" + name), ".", source.Line("ANSIBLE_"+name, 0)}
		}
		if found.text != "" {
			return found, true
		}
	}
	return entry{}, false
}

func (r *reader) text(names string) string {
	found, _ := r.get(names)
	return found.text
}

// flag takes any text that is not true for false, as Ansible does.
func (r *reader) flag(names string, byDefault bool) bool {
	found, ok := r.get(names)
	if !ok {
		return byDefault
	}
	yes, err := value.String(found.text).ToBool()
	if err != nil {
		r.problems = append(r.problems, source.Warnf(found.where, "This setting counts as false",
			"%q is neither true nor false. A comment on the same line must start with a semicolon.", found.text))
	}
	return yes && err == nil
}

func (r *reader) number(names string) int {
	found, ok := r.get(names)
	if !ok {
		return 0
	}
	n, err := value.String(found.text).ToInt()
	r.problems = append(r.problems, source.At(found.where, err)...)
	return n
}

// choice returns one of some words, or "" for a setting that is not set.
func (r *reader) choice(names string, words ...string) string {
	found, ok := r.get(names)
	if ok && !slices.Contains(words, found.text) {
		r.problems = append(r.problems, source.Errorf(found.where, "Invalid setting", "It must be one of %s, not %q.",
			strings.Join(words, ", "), found.text))
	}
	return found.text
}

func split(text, separator string) (parts []string) {
	for part := range strings.SplitSeq(text, separator) {
		part = args.Unquote(strings.TrimSpace(part))
		if part != "" {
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

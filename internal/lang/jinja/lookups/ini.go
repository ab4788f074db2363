package lookups

import (
	"fmt"
	"strings"

	"github.com/runner/runner/internal/ansible/ini"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/value"
)

func iniFile(c Controller) *python.Function {
	const options = "file= type= section= re= default= encoding= case_sensitive= allow_no_value= allow_none= interpolation="
	return perTerm(options, func(term value.Value, a *python.Args) (found []value.Value, _ error) {
		s := named(options, a)
		key := python.Must(s.takeINIOptions(textOf(term)))
		content := s.content(c, "ansible.ini")
		section := python.Must(iniSection(content.AsString(), s))
		entries := python.Must(iniEntries(section, key, s.flag("re", false)))
		if len(entries) == 0 && !s.flag("re", false) {
			return []value.Value{value.String(s.text("default", ""))}, nil
		}
		for _, entry := range entries {
			text := entry.Value
			if s.flag("interpolation", true) {
				var err error
				text, err = section.Interpolate(text)
				if err != nil {
					return nil, fmt.Errorf("%w. Or give interpolation=false", err)
				}
			}
			if entry.HasValue {
				found = append(found, c.Derive(value.String(text), content))
			}
		}
		return found, nil
	})
}

// takeINIOptions reads the options in a term, and returns its key. In Ansible, this one lookup knows no quotes:
// a value goes on until the next option.
func (s settings) takeINIOptions(term string) (key string, err error) {
	const keyPart = ""
	parts, current := map[string][]string{}, keyPart
	for word := range strings.FieldsSeq(term) {
		if name, text, isOption := strings.Cut(word, "="); isOption {
			if err := s.check(name); err != nil {
				return "", err
			}
			current, word = name, text
		}
		parts[current] = append(parts[current], word)
	}
	for name, words := range parts {
		if name != keyPart {
			s[name] = value.String(strings.Join(words, " "))
		}
	}
	return strings.Join(parts[keyPart], " "), nil
}

func iniSection(text string, s settings) (*ini.Section, error) {
	name := s.text("section", "global")
	addedLines := 0
	if s.text("type", "ini") == "properties" {
		text = "[" + name + "]\n" + text
		addedLines = 1
	}
	file, mistakes := ini.Parse(text, ini.Options{
		CaseSensitive: s.flag("case_sensitive", false), AllowNoValue: s.flag("allow_no_value", s.flag("allow_none", false)),
	})
	if len(mistakes) > 0 {
		mistakes[0].Line -= addedLines
		return nil, mistakes[0]
	}
	section, found := file.Section(name)
	if !found {
		return nil, fmt.Errorf("the file has no section %q", name)
	}
	return section, nil
}

func iniEntries(section *ini.Section, key string, isPattern bool) (entries []ini.Entry, err error) {
	if !isPattern {
		if entry, found := section.Get(key); found {
			entries = append(entries, entry)
		}
		return entries, nil
	}
	pattern, err := pyre.Compile(key, pyre.AtStart)
	if err != nil {
		return nil, err
	}
	for _, entry := range section.Entries {
		match, err := pattern.Search(entry.Key)
		if err != nil {
			return nil, err
		}
		if match != nil {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

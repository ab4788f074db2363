package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func iniFile(c Controller) *python.Function {
	const options = "file= type= section= re= default= encoding= case_sensitive= allow_no_value= allow_none= interpolation="
	return perTerm(options, func(term value.Value, a *python.Args) (found []value.Value, _ error) {
		key, s := inline(textOf(term), options, a)
		content, name := s.content(c, "ansible.ini"), s.text("section", "global")
		file := ini{sections: map[string]*value.MapBuilder{}, settings: s}
		if s.text("type", "ini") == "properties" {
			file.parse("[" + name + "]\n" + content.AsString())
		} else {
			file.parse(content.AsString())
		}
		section := file.section(name)
		for candidate, v := range section.Entries() {
			if !s.flag("re", false) && candidate.Text() == file.key(key) ||
				s.flag("re", false) && python.Must(python.Must(pyre.Compile(key, pyre.AtStart)).Search(candidate.Text())) != nil {
				found = append(found, c.Derive(file.interpolate(v, section, 0), content))
			}
		}
		if found == nil && !s.flag("re", false) {
			return []value.Value{value.String(s.text("default", ""))}, nil
		}
		return slices.DeleteFunc(found, value.Value.IsNull), nil
	})
}

// ini is a file as Python's configparser reads it.
type ini struct {
	settings
	sections map[string]*value.MapBuilder
}

func (f ini) key(written string) string {
	if f.flag("case_sensitive", false) {
		return written
	}
	return strings.ToLower(written)
}

func (f ini) parse(text string) {
	var section *value.MapBuilder
	var key value.Value
	keyIndent, blanks := 0, 0
	for i, line := range strings.Split(text, "\n") {
		trimmed := strings.TrimSpace(line)
		indent, end, cut := strings.Index(line, trimmed), strings.LastIndexByte(trimmed, ']'), strings.IndexAny(trimmed, "=:")
		switch {
		case trimmed == "":
			blanks++
			continue
		case trimmed[0] == '#' || trimmed[0] == ';':
			continue
		case !key.IsNull() && indent > keyIndent:
			earlier, _ := section.Get(key)
			section.Put(key, value.String(earlier.AsString()+strings.Repeat("\n", blanks+1)+trimmed))
		case trimmed[0] == '[' && end > 1 && f.sections[trimmed[1:end]] == nil:
			section, key = &value.MapBuilder{}, value.Null()
			f.sections[trimmed[1:end]] = section
		case section == nil || cut <= 0 && !f.flag("allow_no_value", f.flag("allow_none", false)):
			python.Must(0, fmt.Errorf("line %d of the file is neither a new section nor a setting in one", i+1))
		default:
			setting := value.Null()
			if cut > 0 {
				trimmed, setting = strings.TrimSpace(trimmed[:cut]), value.String(strings.TrimSpace(trimmed[cut+1:]))
			}
			key, keyIndent = value.String(f.key(trimmed)), indent
			if _, twice := section.Get(key); twice {
				python.Must(0, fmt.Errorf("line %d of the file repeats a setting", i+1))
			}
			section.Put(key, setting)
		}
		blanks = 0
	}
}

// section returns a section's settings, after those of DEFAULT.
func (f ini) section(name string) value.Value {
	if f.sections[name] == nil {
		python.Must(0, fmt.Errorf("the file has no section %q", name))
	}
	all := cmp.Or(f.sections["DEFAULT"], &value.MapBuilder{})
	python.Must(0, python.Update(all, f.sections[name].Value()))
	return all.Value()
}

// interpolate fills in %(other)s and %%.
func (f ini) interpolate(v, section value.Value, depth int) value.Value {
	if v.IsNull() || !f.flag("interpolation", true) {
		return v
	}
	var out strings.Builder
	for rest := v.AsString(); ; {
		before, after, found := strings.Cut(rest, "%")
		if out.WriteString(before); !found {
			return value.String(out.String())
		} else if rest, found = strings.CutPrefix(after, "%"); found {
			out.WriteString("%")
			continue
		}
		name, after, closed := strings.Cut(after, ")s")
		other, known := section.Lookup(f.key(strings.TrimPrefix(name, "(")))
		if rest = after; !closed || !known || !strings.HasPrefix(name, "(") || depth >= 10 || out.Len() > source.MaxSize {
			python.Must(0, errors.New("a % in the value must be %% or the name of a setting, as in %(name)s. Or give interpolation=false"))
		}
		out.WriteString(f.interpolate(other, section, depth+1).AsString())
	}
}

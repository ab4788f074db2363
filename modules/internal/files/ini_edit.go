package files

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// iniEdit is one task's change to the text of an INI file.
type iniEdit struct {
	args   module.Args
	option string
	values []string
}

func newINIEdit(a module.Args) iniEdit {
	return iniEdit{a, a.String("option"), valuesOf(a["value"], a["values"])}
}

// valuesOf gives each once.
func valuesOf(one, several value.Value) (values []string) {
	for _, text := range append(module.Only(!one.IsNull(), one.Text()), several.Texts()...) {
		if !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return values
}

// iniSetting is a line that names an option.
type iniSetting struct {
	value    string
	inactive bool
}

func settingOf(option, line string) (s iniSetting, ok bool) {
	const blank = " \t"
	rest := strings.TrimLeft(strings.TrimSuffix(line, "\n"), blank)
	s.inactive = !strings.HasPrefix(rest, option) && strings.IndexAny(rest, "#;") == 0
	if s.inactive {
		rest = strings.TrimLeft(rest[1:], blank)
	}
	rest, named := strings.CutPrefix(rest, option)
	rest, assigned := strings.CutPrefix(strings.TrimLeft(rest, blank), "=")
	s.value = strings.TrimLeft(rest, blank)
	return s, named && (assigned || rest == "")
}

func (e iniEdit) assignment(option, text string) string {
	if e.args.Bool("no_extra_spaces") {
		return option + "=" + text + "\n"
	}
	return option + " = " + text + "\n"
}

func (e iniEdit) apply(text string) (edited, msg string) {
	const byteOrderMark = "\ufeff"
	body, hadMark := strings.CutPrefix(text, byteOrderMark)
	// As in Ansible, a new file starts with an empty line, and the last line gets an end.
	ended := strings.TrimSuffix(body, "\n") + "\n"
	lines, msg := e.editLines(slices.Collect(strings.Lines(ended)))
	edited = strings.Join(lines, "")
	if edited == ended {
		msg = "OK"
	}
	if edited == ended && body == "" {
		return text, msg
	}
	if hadMark {
		edited = byteOrderMark + edited
	}
	return edited, msg
}

func (e iniEdit) editLines(lines []string) (_ []string, msg string) {
	present := e.args.String("state") == "present"
	start, end, found := e.findSection(lines)
	section := slices.Clone(lines[start:end])
	switch {
	case !found && present && e.option == "":
		return append(lines, e.newSection()...), "only section added"
	case !found && present:
		return append(lines, e.newSection()...), "section and option added"
	case !found || present && e.option == "":
		return lines, "OK"
	case e.option == "":
		return slices.Delete(lines, max(start-1, 0), end), "section removed"
	case present:
		section, msg = e.set(section)
		return slices.Replace(lines, start, end, section...), msg
	}
	return slices.Replace(lines, start, end, e.unset(section)...), "option changed"
}

// findSection returns the lines after the section's heading.
func (e iniEdit) findSection(lines []string) (start, end int, found bool) {
	name := strings.TrimSpace(e.args.String("section"))
	for found = name == ""; start <= len(lines); start = end + 1 {
		end = start
		for end < len(lines) && lines[end][0] != '[' {
			end++
		}
		if found && e.hasValues(lines[start:end]) {
			return start, end, true
		}
		if end < len(lines) {
			after, named := strings.CutPrefix(strings.TrimSpace(lines[end][1:]), name)
			found = name != "" && named && strings.HasPrefix(strings.TrimSpace(after), "]")
		}
	}
	return 0, 0, false
}

func (e iniEdit) hasValues(section []string) bool {
	return !slices.ContainsFunc(e.args["section_has_values"].Items(), func(condition value.Value) bool {
		values := valuesOf(condition.Field("value"), condition.Field("values"))
		return !slices.ContainsFunc(section, func(line string) bool {
			s, ok := settingOf(condition.Field("option").Text(), line)
			return ok && (values == nil || slices.Contains(values, s.value))
		})
	})
}

func (e iniEdit) newSection() []string {
	lines, own := module.Only(e.args.String("section") != "", "["+e.args.String("section")+"]\n"), e.values
	for _, condition := range e.args["section_has_values"].Items() {
		option, values := condition.Field("option").Text(), valuesOf(condition.Field("value"), condition.Field("values"))
		if option != e.option {
			lines = append(lines, e.linesOf(option, values)...)
		} else if !e.args.Bool("exclusive") {
			own = valuesOf(value.Null(), value.Strings(slices.Concat(own, values)))
		}
	}
	return append(lines, e.linesOf(e.option, own)...)
}

func (e iniEdit) linesOf(option string, values []string) (lines []string) {
	for _, text := range values {
		lines = append(lines, module.Only(option != "", e.assignment(option, text))...)
	}
	return append(lines, module.Only(option != "" && len(values) == 0 && e.args.Bool("allow_no_value"), option+"\n")...)
}

// set keeps the lines that have a wanted value, gives the other values to the option's other lines, and adds what is left.
func (e iniEdit) set(section []string) (_ []string, msg string) {
	missing, spare, needsBare := e.keepWanted(section)
	if !e.args.Bool("exclusive") || e.args.Bool("allow_no_value") {
		spare = nil
	}
	for _, i := range spare {
		section[i] = ""
		if len(missing) > 0 {
			section[i] = e.assignment(e.option, missing[0])
			missing = missing[1:]
		}
	}
	if len(missing) == 0 && !needsBare {
		return section, "option changed"
	}
	end := len(section)
	for end > 0 && isBlankOrComment(section[end-1]) {
		end--
	}
	return slices.Insert(section, end, e.linesOf(e.option, missing)...), "option added"
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#' || line[0] == ';'
}

// keepWanted respells the lines that have a wanted value. It returns the values that no line has, the option's other lines,
// and whether a line with no value is still to be added.
func (e iniEdit) keepWanted(section []string) (missing []string, spare []int, needsBare bool) {
	missing = slices.Clone(e.values)
	needsBare = e.args.Bool("allow_no_value") && len(missing) == 0
	for i, line := range section {
		s, ok := settingOf(e.option, line)
		if !ok || s.inactive && !e.args.Bool("modify_inactive_option") {
			continue
		}
		switch at := slices.Index(missing, s.value); {
		case at >= 0:
			missing = slices.Delete(missing, at, at+1)
			section[i] = e.respell(line, s)
		case needsBare:
			section[i] = e.option + "\n"
			needsBare = false
		default:
			spare = append(spare, i)
		}
	}
	return missing, spare, needsBare
}

func (e iniEdit) respell(line string, s iniSetting) string {
	switch {
	case s.value == "" && e.args.Bool("allow_no_value"):
		return e.option + "\n"
	case s.inactive || !e.args.Bool("ignore_spaces"):
		return e.assignment(e.option, s.value)
	}
	return line
}

func (e iniEdit) unset(section []string) []string {
	return slices.DeleteFunc(section, func(line string) bool {
		s, ok := settingOf(e.option, line)
		return ok && !s.inactive && (e.args.Bool("exclusive") || slices.Contains(e.values, s.value))
	})
}

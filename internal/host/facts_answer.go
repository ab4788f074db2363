package host

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// answer is what a host printed for one part of facts.sh.
type answer struct {
	sections map[string]string
	// files has those that could be read and are not empty, and links the target of each link.
	files, links map[string]string
	existing     []string
	localFolder  string
}

func parseAnswers(output string) map[string]answer {
	answers, current := map[string]answer{}, answer{sections: map[string]string{}}
	for section := range strings.SplitSeq(output, "\x00") {
		name, text, _ := strings.Cut(section, "\n")
		if part, starts := strings.CutPrefix(name, "part "); starts {
			current = answer{sections: map[string]string{}}
			answers[part] = current
		}
		current.sections[name] = strings.TrimSpace(text)
	}
	for part, a := range answers {
		a.files, a.links = parseFiles(a.sections["files"]), map[string]string{}
		for line := range strings.Lines(a.sections["links"]) {
			if listed, target, isLink := strings.Cut(strings.TrimSpace(line), " -> "); isLink {
				a.links[path.Clean(listed[strings.LastIndexByte(listed, ' ')+1:])] = target
			}
		}
		for line := range strings.Lines(a.sections["exist"]) {
			a.existing = append(a.existing, path.Clean(strings.TrimSpace(line)))
		}
		answers[part] = a
	}
	return answers
}

// parseFiles reads grep's lines, each of which starts with its file's name.
func parseFiles(text string) map[string]string {
	lines := map[string][]string{}
	for line := range strings.Lines(text) {
		name, rest, _ := strings.Cut(line, ":")
		lines[name] = append(lines[name], rest)
	}
	files := map[string]string{}
	for name, content := range lines {
		if text := strings.TrimSpace(strings.Join(content, "")); text != "" {
			files[path.Clean(name)] = text
		}
	}
	return files
}

func (a answer) exists(name string) bool { return slices.Contains(a.existing, name) }

// within lists the names that were found in a folder.
func (a answer) within(folder string) []string {
	names := []string{}
	for _, name := range a.existing {
		if path.Dir(name) == folder {
			names = append(names, path.Base(name))
		}
	}
	return names
}

// fileOrNull is for a field that Ansible leaves null when its file is missing.
func (a answer) fileOrNull(name string) any {
	if text, found := a.files[name]; found {
		return text
	}
	return nil
}

// words splits text and pads the result, since any command may be missing on a host.
func words(text string, n int) []string { return append(strings.Fields(text), make([]string, n)...) }

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// pairs reads a name and a value from each line, without the space and the quotes around them.
func pairs(text, separator string) map[string]string {
	found := map[string]string{}
	for line := range strings.Lines(text) {
		if key, rest, ok := strings.Cut(line, separator); ok {
			found[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(rest), `"'`)
		}
	}
	return found
}

func wordAfter(fields []string, key string) string {
	if i := slices.Index(fields, key); i >= 0 && i+1 < len(fields) {
		return fields[i+1]
	}
	return ""
}

// setIfAny leaves out a field that has no text.
func setIfAny(fields factMap, name, text string) {
	if text != "" {
		fields[name] = text
	}
}

package editor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// yamlLine takes a line apart. Dashes count as indentation, so the keys of a list's item stand at one depth.
type yamlLine struct {
	depth     int
	key, rest string
	isItem    bool
}

func readYAMLLine(line string) yamlLine {
	content := strings.TrimLeft(line, " -")
	l := yamlLine{depth: len(line) - len(content), rest: content, isItem: strings.Contains(line[:len(line)-len(content)], "- ")}
	if key, rest, ok := strings.Cut(strings.TrimRight(content, "\r")+" ", ": "); ok && !strings.ContainsAny(key, `{"' #`) {
		l.key, l.rest = key, strings.TrimSuffix(rest, " ")
	}
	return l
}

// keysAround lists the keys above a line, from the outside in. inText says that the line is part of a long text.
func keysAround(above []string, depth int) (keys []string, inText bool) {
	for _, text := range slices.Backward(above) {
		if l := readYAMLLine(text); l.key != "" && l.depth < depth {
			keys = append([]string{l.key}, keys...)
			depth = l.depth
			inText = inText || strings.HasPrefix(l.rest, "|") || strings.HasPrefix(l.rest, ">")
		}
	}
	return keys, inText
}

func yamlSpot(before string, kind fileKind) spot {
	lines := strings.Split(before, "\n")
	last := lines[len(lines)-1]
	line := readYAMLLine(last)
	keys, inText := keysAround(lines[:len(lines)-1], line.depth)
	found := spot{within: keys, attribute: line.key}
	if isComment := regexp.MustCompile(`(^|\s)#`).MatchString(last); isComment {
		return found
	}
	if inTemplate := templateSpot(last, false); inTemplate.expected != nothing {
		return inTemplate
	}
	if kind != valuesFile && line.isCondition(found.innermost(0)) {
		return jinjaSpot(line.rest)
	}
	if inValue := inText || strings.Trim(line.rest, ` "'`) != ""; inValue {
		return found
	}
	found.expected = line.expects(kind, found.innermost(0))
	if found.expected == yamlKey && kind == stepsFile {
		found.within = append([]string{"tasks"}, keys...)
	}
	return found
}

func (l yamlLine) isCondition(parent string) bool {
	return slices.Contains([]string{"when", "until", "changed_when", "failed_when", "that"}, cmp.Or(l.key, parent))
}

func (l yamlLine) namesRole(parent string) bool {
	if parent == "roles" {
		return l.key == "role" || l.key == "" && l.isItem
	}
	return strings.HasSuffix(parent, "_role") && l.key == "name"
}

// expects says what may follow on a line that has no value yet.
func (l yamlLine) expects(kind fileKind, parent string) expected {
	switch {
	case kind == valuesFile && l.key == "":
		return valueKey
	case kind == valuesFile:
		return nothing
	case l.namesRole(parent):
		return roleName
	case l.key != "":
		return choice
	}
	return yamlKey
}

package editor

import (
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
			keys, depth = append([]string{l.key}, keys...), l.depth
			inText = inText || strings.HasPrefix(l.rest, "|") || strings.HasPrefix(l.rest, ">")
		}
	}
	return keys, inText
}

func yamlSpot(before string, kind fileKind) spot {
	lines := strings.Split(before, "\n")
	line := readYAMLLine(lines[len(lines)-1])
	keys, inText := keysAround(lines[:len(lines)-1], line.depth)
	found := spot{within: keys, attribute: line.key}
	conditions := []string{"when", "until", "changed_when", "failed_when", "that"}
	isCondition := slices.Contains(conditions, line.key) || line.key == "" && slices.Contains(conditions, found.innermost(0))
	switch inTemplate := templateSpot(lines[len(lines)-1], false); {
	case regexp.MustCompile(`(^|\s)#`).MatchString(lines[len(lines)-1]):
	case inTemplate.expected != nothing:
		return inTemplate
	case kind != valuesFile && isCondition:
		return jinjaSpot(line.rest)
	case inText || strings.Trim(line.rest, ` "'`) != "":
	case kind == valuesFile && line.key == "":
		found.expected = valueKey
	case kind == valuesFile:
	case found.innermost(0) == "roles" && (line.key == "role" || line.key == "" && line.isItem),
		strings.HasSuffix(found.innermost(0), "_role") && line.key == "name":
		found.expected = roleName
	case line.key != "":
		found.expected = choice
	case kind == stepsFile:
		found.expected, found.within = yamlKey, append([]string{"tasks"}, keys...)
	default:
		found.expected = yamlKey
	}
	return found
}

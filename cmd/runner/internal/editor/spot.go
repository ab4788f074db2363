package editor

import (
	"regexp"
	"strings"
)

// expected is what may stand at a place in a file.
type expected int

const (
	nothing expected = iota
	// hclStatement is an attribute or a block inside spot.within, and yamlKey a key below it.
	hclStatement
	yamlKey
	// valueKey is a variable's name in a file of values or, below spot.within, a key of its value.
	valueKey
	// choice is the text of the argument spot.attribute.
	choice
	roleName
	expression
	jinjaExpression
	jinjaFilter
	jinjaTest
	lookupName
)

// spot is what the text before a word says about it. It comes from scanning, not parsing, since that text is seldom whole.
type spot struct {
	expected
	// within lists the blocks or keys around it, from the outside in.
	within    []string
	attribute string
}

func (s spot) innermost(depth int) string {
	if depth >= len(s.within) {
		return ""
	}
	return s.within[len(s.within)-1-depth]
}

// wordAround returns the bounds of the dotted name that holds an offset.
func wordAround(text string, offset int) (start, end int) {
	inWord := func(c byte) bool {
		return c == '_' || c == '-' || c == '.' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
	}
	start, end = offset, offset
	for start > 0 && inWord(text[start-1]) {
		start--
	}
	for end < len(text) && inWord(text[end]) {
		end++
	}
	return start, end
}

func spotIn(file, text string, offset int) spot {
	before, kind := text[:offset], kindOf(file, text)
	switch {
	case isHCL(file):
		return hclSpot(before, kind)
	case kind == otherFile:
		return spot{}
	case kind == templateFile || kind == inventoryFile:
		return templateSpot(before, strings.HasSuffix(file, ".tpl"))
	}
	return yamlSpot(before, kind)
}

func templateSpot(before string, isPongo bool) spot {
	open := max(strings.LastIndex(before, "{{"), strings.LastIndex(before, "{%"))
	if open < 0 || strings.Contains(before[open:], "}}") || strings.Contains(before[open:], "%}") {
		return spot{}
	}
	if isPongo {
		return spot{expected: expression}
	}
	return jinjaSpot(before[open:])
}

func jinjaSpot(before string) spot {
	for pattern, what := range map[string]expected{
		`\|\s*$`: jinjaFilter, `\bis\s+(not\s+)?$`: jinjaTest, `\b(lookup|query|q)\(\s*['"]$`: lookupName,
	} {
		if regexp.MustCompile(pattern).MatchString(before) {
			return spot{expected: what}
		}
	}
	return spot{expected: jinjaExpression}
}

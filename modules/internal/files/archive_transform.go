package files

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/module"
)

// transform is one of tar's s/PATTERN/REPLACEMENT/FLAGS.
type transform struct {
	pattern     *regexp.Regexp
	replacement string
	// all replaces every match. As in tar, what a symbolic link points to is changed too, unless sparesLinks.
	all, sparesLinks bool
}

var (
	sedReplacement = regexp.MustCompile(`\\.|[&$]`)
	// basicOperator finds what a basic regular expression spells the other way round. A class is passed over.
	basicOperator = regexp.MustCompile(`\[\^?\]?[^\]]*\]|\\.|[(){}|+?]`)
)

func parseTransform(text string) (t transform, err error) {
	var parts []string
	if len(text) > 3 && text[0] == 's' {
		// NUL stands in for a delimiter that is escaped.
		parts = strings.Split(strings.ReplaceAll(text[2:], `\`+text[1:2], "\x00"), text[1:2])
	}
	if len(parts) != 3 || strings.Trim(parts[2], "gixS") != "" || regexp.MustCompile(`\\[LUluE]`).MatchString(parts[1]) {
		return t, module.NotSupportedf("--transform %s is not supported. Give one s/PATTERN/REPLACEMENT/, with no flags but g, i, x and S", text)
	}
	pattern, flags := parts[0], parts[2]
	if !strings.Contains(flags, "x") {
		pattern = basicOperator.ReplaceAllStringFunc(pattern, extendedOperator)
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	t.pattern, err = regexp.Compile(strings.ReplaceAll(pattern, "\x00", regexp.QuoteMeta(text[1:2])))
	if err != nil {
		return t, fmt.Errorf("--transform %s: %w", text, err)
	}
	t.pattern.Longest()
	t.replacement = sedReplacement.ReplaceAllStringFunc(parts[1], goReplacement)
	t.replacement = strings.ReplaceAll(t.replacement, "\x00", text[1:2])
	t.all, t.sparesLinks = strings.Contains(flags, "g"), strings.Contains(flags, "S")
	return t, nil
}

// extendedOperator respells what basicOperator has found.
func extendedOperator(found string) string {
	switch {
	case len(found) == 1:
		return `\` + found
	case found[0] == '\\' && strings.Contains("(){}|+?", found[1:]):
		return found[1:]
	}
	return found
}

// goReplacement respells what sedReplacement has found.
func goReplacement(found string) string {
	switch last := found[len(found)-1]; {
	case found == "&":
		return "${0}"
	case last == '$':
		return "$$"
	case last >= '0' && last <= '9':
		return "${" + found[1:] + "}"
	}
	return found[1:]
}

func (s *selection) transformed(name string, isLinkTarget bool) string {
	for _, t := range s.transforms {
		switch at := t.pattern.FindStringSubmatchIndex(name); {
		case at == nil || isLinkTarget && t.sparesLinks:
		case t.all:
			name = t.pattern.ReplaceAllString(name, t.replacement)
		default:
			name = name[:at[0]] + string(t.pattern.ExpandString(nil, t.replacement, name, at)) + name[at[1]:]
		}
	}
	return name
}

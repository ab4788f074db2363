package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/ansible/literal"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

var (
	iniSection = regexp.MustCompile(`^\[\s*([^:\]\s]+)\s*(?::\s*(\w+)\s*)?\]\s*(?:[#;].*)?$`)
	iniChild   = regexp.MustCompile(`^([^:\]\s]+)\s*(?:[#;].*)?$`)
)

type iniReader struct {
	*loader
	name         string
	line         int
	secret       bool
	section, sub string
	// wanted holds the groups that were mentioned but have no section yet, with the line.
	wanted map[string]int
}

func (l *loader) ini(name string, text []byte, secret bool) {
	if value.Count(text, "=", ",") > value.MaxValues {
		l.problems = append(l.problems, value.TooManyValues(name))
		return
	}
	r := &iniReader{loader: l, name: name, secret: secret, section: ungrouped, sub: "hosts", wanted: map[string]int{}}
	for line := range strings.Lines(string(text)) {
		r.line++
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != ';' {
			l.fail(name, r.line, r.read(line))
		}
		if l.pastLimit(name, r.line) {
			return
		}
	}
	for _, missing := range l.groupOrder {
		if line, ok := r.wanted[missing]; ok && !l.pastLimit(name, line) {
			l.problems = append(l.problems, source.Errorf(source.Line(name, line), fmt.Sprintf("Unknown group %q", missing),
				"It has no [%s] or [%s:children] section. %s", missing, missing, source.Suggest(missing, l.groupOrder)))
		}
	}
}

func (r *iniReader) mention(name string) {
	if r.groups[name] == nil {
		r.wanted[name] = r.line
		r.group(name)
	}
}

func (r *iniReader) read(line string) error {
	if line[0] == '[' {
		if match := iniSection.FindStringSubmatch(line); match != nil {
			return r.open(match[1], match[2])
		}
		if !startsWithHost(line) {
			return errors.New("invalid section. Write [name], [name:vars] or [name:children], with no spaces in the name")
		}
	}
	switch r.sub {
	case "hosts":
		return r.hostLine(line)
	case "vars":
		key, text, ok := strings.Cut(line, "=")
		if !ok {
			return errors.New("expected name=value")
		}
		return r.setGroupVar(r.section, strings.TrimSpace(key), r.value(strings.TrimSpace(text)))
	case "children":
		match := iniChild.FindStringSubmatch(line)
		if match == nil {
			return errors.New("expected the name of a group")
		}
		r.mention(match[1])
		return r.nest(r.section, match[1])
	}
	return nil
}

// startsWithHost tells a line that starts with a range or an IPv6 address from a mistaken section.
func startsWithHost(line string) bool {
	_, _, err := splitPort(strings.Fields(line)[0])
	looksLikeSection := strings.HasSuffix(line, "]") && !strings.Contains(line, "=")
	return err == nil && strings.Contains(line, "]") && !looksLikeSection
}

func (r *iniReader) open(name, sub string) error {
	r.section, r.sub = name, cmp.Or(sub, "hosts")
	switch r.sub {
	case "hosts", "children":
		delete(r.wanted, name)
		r.group(name)
	case "vars":
		r.mention(name)
	default:
		return fmt.Errorf("unknown kind of section %q. %s", sub, source.SuggestOrList(sub, []string{"vars", "children"}))
	}
	return nil
}

func (r *iniReader) hostLine(line string) error {
	words, err := shlex.SplitLine(line)
	if err != nil || len(words) == 0 {
		return err
	}
	var vars value.Vars
	if len(words) > 1 {
		vars = make(value.Vars, len(words)-1)
	}
	for _, word := range words[1:] {
		key, text, ok := strings.Cut(word, "=")
		if !ok || key == "" {
			return errors.New("expected name=value after the host. Put no spaces around =, and quote a value that has spaces")
		}
		vars[key] = r.value(text)
	}
	r.addHosts(words[0], r.section, vars, r.name, r.line)
	return nil
}

func (r *iniReader) value(text string) *value.Node {
	node := value.TextNode(text, source.Line(r.name, r.line))
	if v, ok := literal.Parse(text); ok {
		node = value.NodeOf(v, source.Line(r.name, r.line))
	}
	if r.secret {
		node.Walk(markSecret)
	}
	return node
}

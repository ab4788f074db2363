package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (l *loader) addHosts(entry, groupName string, vars value.Vars, file string, line int) {
	pattern, port, err := splitPort(entry)
	var names []string
	if err == nil && !l.stopped {
		names, err = expand(pattern)
	}
	if err != nil {
		l.fail(file, line, err)
		return
	}
	if port != 0 {
		own := vars
		vars = value.Vars{"ansible_port": value.NodeOf(value.Int(port), source.Line(file, line))}
		maps.Copy(vars, own)
	}
	for _, name := range names {
		l.place(name, groupName, l.file, vars)
	}
	l.placed += len(names)
	l.pastLimit(file, line)
}

// splitPort takes ":22" off a name, a range or a bracketed IPv6 address.
func splitPort(entry string) (name string, port int, err error) {
	if entry == "" || strings.ContainsFunc(entry, isNotInHostName) {
		return "", 0, errors.New("invalid host name. Variables go after a host, or under [group:vars]")
	}
	if !strings.Contains(entry, ":") {
		return entry, 0, nil
	}
	parts := splitOutsideBrackets(entry, ':')
	if strings.HasSuffix(entry, ":") && !strings.HasSuffix(entry, "::") {
		return "", 0, fmt.Errorf("the host %q ends in a colon. If this file is YAML, name it *.yml", entry)
	}
	name = entry
	isBareIPv6 := strings.Contains(entry, "::") && entry[0] != '['
	if len(parts) == 2 && !isBareIPv6 {
		port, err = strconv.Atoi(parts[1])
		if err != nil || port < 1 || port > 65535 {
			return "", 0, fmt.Errorf("invalid port %q", parts[1])
		}
		name = parts[0]
	}
	if address, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil && address.Is6() {
		name = strings.Trim(name, "[]")
	}
	return name, port, nil
}

func isNotInHostName(r rune) bool { return r == '=' || unicode.IsSpace(r) || unicode.IsControl(r) }

func splitOutsideBrackets(text string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == separator && depth <= 0:
			if part := strings.TrimSpace(text[start:i]); part != "" {
				parts = append(parts, part)
			}
			start = i + 1
		case text[i] == '[':
			depth++
		case text[i] == ']':
			depth--
		}
	}
	return parts
}

var hostRange = regexp.MustCompile(`^([^\[\]]*)\[(\w*):(\w+)(?::(\d+))?\](.*)$`)

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func expand(pattern string) ([]string, error) {
	names := []string{""}
	for strings.ContainsAny(pattern, "[]") {
		match := hostRange.FindStringSubmatch(pattern)
		if match == nil || len(pattern) > 1000 {
			return nil, fmt.Errorf("invalid range in %q. Write [01:20], [a:f] or [0:10:2]", pattern)
		}
		steps, err := rangeItems(match[2], match[3], match[4])
		if err != nil {
			return nil, err
		}
		if len(steps)*len(names) > maxHosts {
			return nil, errTooManyHosts
		}
		longer := make([]string, 0, len(steps)*len(names))
		for _, name := range names {
			for _, step := range steps {
				longer = append(longer, name+match[1]+step)
			}
		}
		names, pattern = longer, match[5]
	}
	for i := range names {
		names[i] += pattern
	}
	return names, nil
}

func isLetter(text string) bool { return len(text) == 1 && strings.Contains(letters, text) }

func rangeItems(from, to, by string) ([]string, error) {
	step, err := strconv.ParseInt(cmp.Or(by, "1"), 10, 32)
	if err != nil || step < 1 {
		return nil, errors.New("a range's step must be 1 or more")
	}
	first, errFirst := strconv.ParseInt(cmp.Or(from, "0"), 10, 48)
	last, errLast := strconv.ParseInt(to, 10, 48)
	width := 0
	if len(from) > 1 && from[0] == '0' {
		width = len(from)
	}
	format := func(n int64) string { return fmt.Sprintf("%0*d", width, n) }
	switch {
	case isLetter(from) && isLetter(to):
		first = int64(strings.Index(letters, from))
		last = int64(strings.Index(letters, to))
		format = func(n int64) string { return letters[n : n+1] }
	case errFirst != nil || errLast != nil:
		return nil, fmt.Errorf("the range [%s:%s] needs two numbers or two letters", from, to)
	case width > 0 && len(to) != width:
		return nil, fmt.Errorf("both ends of the range [%s:%s] must have the same width", from, to)
	}
	if first > last {
		return nil, fmt.Errorf("the range [%s:%s] runs backwards", from, to)
	}
	if (last-first)/step >= maxHosts {
		return nil, errTooManyHosts
	}
	var items []string
	for n := first; n <= last; n += step {
		items = append(items, format(n))
	}
	return items, nil
}

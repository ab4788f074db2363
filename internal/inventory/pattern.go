package inventory

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/fnmatch"
)

var subscript = regexp.MustCompile(`^(.+)\[(?:(-?\d+)|(\d*)[:-](\d*))\]$`)

func splitPattern(pattern string) []string {
	var terms []string
	for _, part := range splitOutsideBrackets(pattern, ',') {
		if _, err := netip.ParseAddr(strings.TrimLeft(part, "!&")); err == nil {
			terms = append(terms, part)
		} else {
			terms = append(terms, splitOutsideBrackets(part, ':')...)
		}
	}
	return terms
}

// Match returns the hosts of a pattern such as "web:&prod:!canary", and the names in it that mean nothing.
func (inv *Inventory) Match(pattern string) (hosts, unknown []string, err error) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	terms := splitPattern(pattern)
	rank := func(term string) int { return strings.IndexByte("&!", term[0]) }
	slices.SortStableFunc(terms, func(a, b string) int { return rank(a) - rank(b) })
	if len(terms) > 0 && rank(terms[0]) >= 0 {
		terms = append([]string{allGroup}, terms...)
	}
	chosen := map[string]bool{}
	for _, term := range terms {
		name := term
		if rank(term) >= 0 {
			name = term[1:]
		}
		found, known, err := inv.matchTerm(name)
		if err != nil {
			return nil, nil, fmt.Errorf("invalid host pattern %q: %w", term, err)
		} else if !known {
			unknown = append(unknown, name)
		}
		if rank(term) < 0 {
			for _, h := range found {
				if !chosen[h] {
					chosen[h], hosts = true, append(hosts, h)
				}
			}
			continue
		}
		in := map[string]bool{}
		for _, h := range found {
			in[h] = true
		}
		hosts = slices.DeleteFunc(hosts, func(h string) bool { return in[h] == (term[0] == '!') })
	}
	return hosts, unknown, nil
}

func (inv *Inventory) matchTerm(term string) (hosts []string, known bool, err error) {
	if inv.hosts[term] != nil {
		return []string{term}, true, nil
	}
	match := subscript.FindStringSubmatch(term)
	if match == nil || term[0] == '~' {
		return inv.matchName(term)
	}
	if hosts, known, err = inv.matchName(match[1]); err != nil {
		return nil, false, err
	}
	first, _ := strconv.Atoi(match[2] + match[3])
	if first < 0 {
		first += len(hosts)
	}
	last := first
	if match[2] == "" {
		if last, err = strconv.Atoi(match[4]); err != nil {
			last = len(hosts)
		}
	}
	if first < 0 || first >= len(hosts) || last < first {
		return nil, known, nil
	}
	return hosts[first : min(last, len(hosts)-1)+1], known, nil
}

func (inv *Inventory) matchName(name string) (hosts []string, known bool, err error) {
	var matches func(string) bool
	switch {
	case strings.HasPrefix(name, "~"):
		pattern, errPattern := pyre.Compile(name[1:], pyre.AtStart)
		if errPattern != nil {
			return nil, false, errPattern
		}
		matches = func(candidate string) bool {
			var match *pyre.Match
			if err == nil {
				match, err = pattern.Search(candidate)
			}
			return match != nil
		}
	case strings.ContainsAny(name, "*?["):
		if strings.Count(name, "[") > strings.Count(name, "]") {
			return nil, false, errors.New("a bracket is never closed")
		}
		matches = func(candidate string) bool { return fnmatch.Match(name, candidate) }
	case inv.groups[name] != nil:
		return inv.members(name), true, nil
	case inv.hosts[name] != nil || isLocalName(name):
		return []string{name}, true, nil
	default:
		return nil, false, nil
	}
	seen := map[string]bool{}
	add := func(h string) {
		if !seen[h] {
			seen[h], hosts = true, append(hosts, h)
		}
	}
	for _, g := range inv.groupOrder {
		if matches(g) {
			known = true
			for _, h := range inv.members(g) {
				add(h)
			}
		}
	}
	for _, h := range inv.members(allGroup) {
		if matches(h) {
			add(h)
		}
	}
	return hosts, known || len(hosts) > 0, err
}

// Suggest says what may have been meant by names that match nothing.
func (inv *Inventory) Suggest(unknown []string) string {
	for _, name := range unknown {
		if near := source.Suggest(name, append(inv.GroupNames(), inv.Hosts()...)); near != "" {
			return near
		}
	}
	return "To see the groups and hosts, run: runner inventory -i INVENTORY --graph"
}

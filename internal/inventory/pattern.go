package inventory

import (
	"cmp"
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

// Terms splits a pattern at commas and colons.
func Terms(pattern string) []string {
	parts := splitOutsideBrackets(pattern, ',')
	// As in Ansible, spaces separate where no comma does. Kubespray relies on that in "kube_control_plane | first".
	if !strings.Contains(pattern, ",") {
		parts = splitOutsideBrackets(strings.Join(strings.Fields(pattern), " "), ' ')
	}
	var terms []string
	for _, part := range parts {
		if _, err := netip.ParseAddr(strings.TrimLeft(part, "!&")); err == nil {
			terms = append(terms, part)
		} else {
			terms = append(terms, splitOutsideBrackets(part, ':')...)
		}
	}
	return terms
}

// AnsibleTerms splits each pattern by itself. As in Ansible, colons do not separate in one that has a comma.
func AnsibleTerms(patterns ...string) (terms []string) {
	for _, pattern := range patterns {
		if strings.Contains(pattern, ",") {
			terms = append(terms, splitOutsideBrackets(pattern, ',')...)
		} else {
			terms = append(terms, Terms(pattern)...)
		}
	}
	return terms
}

// Match returns the hosts of a pattern such as "web:&prod:!canary", and the names in it that mean nothing.
func (inv *Inventory) Match(pattern string) (hosts, unknown []string, err error) {
	return inv.MatchTerms(Terms(pattern))
}

// MatchTerms is Match for a pattern that has been split.
func (inv *Inventory) MatchTerms(terms []string) (hosts, unknown []string, err error) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	terms = slices.Clone(terms)
	rank := func(term string) int { return strings.IndexByte("&!", term[0]) }
	slices.SortStableFunc(terms, func(a, b string) int { return rank(a) - rank(b) })
	if len(terms) > 0 && rank(terms[0]) >= 0 {
		terms = append([]string{allGroup}, terms...)
	}
	// The plain terms are sorted first, so nothing is added after something has been removed.
	var chosen hostList
	for _, term := range terms {
		name := term
		if rank(term) >= 0 {
			name = term[1:]
		}
		found, known, err := inv.matchTerm(name)
		if err != nil {
			return nil, nil, fmt.Errorf("invalid host pattern %q: %w", term, err)
		}
		if !known {
			unknown = append(unknown, name)
		}
		if rank(term) < 0 {
			chosen.add(found...)
			continue
		}
		var matched hostList
		matched.add(found...)
		excludes := term[0] == '!'
		chosen.names = slices.DeleteFunc(chosen.names, func(h string) bool { return matched.seen[h] == excludes })
	}
	return chosen.names, unknown, nil
}

// matchTerm takes a name, with or without a subscript such as [0] or [1:3].
func (inv *Inventory) matchTerm(term string) (hosts []string, known bool, err error) {
	if inv.hosts[term] != nil {
		return []string{term}, true, nil
	}
	match := subscript.FindStringSubmatch(term)
	if match == nil || term[0] == '~' {
		return inv.matchName(term)
	}
	name, index, from, to := match[1], match[2], match[3], match[4]
	hosts, known, err = inv.matchName(name)
	if err != nil {
		return nil, false, err
	}
	first, _ := strconv.Atoi(cmp.Or(index, from)) // Without a number, it is the first host.
	if first < 0 {
		first += len(hosts)
	}
	last, errLast := strconv.Atoi(to)
	switch {
	case index != "":
		last = first
	case errLast != nil:
		last = len(hosts)
	}
	if first < 0 || first >= len(hosts) || last < first {
		return nil, known, nil
	}
	return hosts[first : min(last, len(hosts)-1)+1], known, nil
}

func (inv *Inventory) matchName(name string) (hosts []string, known bool, err error) {
	switch {
	case strings.HasPrefix(name, "~"):
		return inv.matchRegexp(name[1:])
	case strings.Count(name, "[") > strings.Count(name, "]"):
		return nil, false, errors.New("a bracket is never closed")
	case strings.ContainsAny(name, "*?["):
		hosts, known = inv.matching(func(candidate string) bool { return fnmatch.Match(name, candidate) })
		return hosts, known, nil
	case inv.groups[name] != nil:
		return inv.members(name), true, nil
	case inv.hosts[name] != nil || isLocalName(name):
		return []string{name}, true, nil
	}
	return nil, false, nil
}

func (inv *Inventory) matchRegexp(expression string) (hosts []string, known bool, err error) {
	pattern, err := pyre.Compile(expression, pyre.AtStart)
	if err != nil {
		return nil, false, err
	}
	hosts, known = inv.matching(func(candidate string) bool {
		var match *pyre.Match
		if err == nil {
			match, err = pattern.Search(candidate)
		}
		return match != nil
	})
	return hosts, known, err
}

// matching returns the members of the groups whose name matches, and then the hosts whose own does.
func (inv *Inventory) matching(matches func(name string) bool) (hosts []string, known bool) {
	var found hostList
	for _, g := range inv.groupOrder {
		if matches(g) {
			known = true
			found.add(inv.members(g)...)
		}
	}
	for _, h := range inv.members(allGroup) {
		if matches(h) {
			known = true
			found.add(h)
		}
	}
	return found.names, known
}

// Suggest says what may have been meant by names that match nothing.
func (inv *Inventory) Suggest(unknown []string) string {
	for _, name := range unknown {
		if len(Terms(name)) > 1 {
			return "In a pattern that has a comma, only commas separate."
		}
		if near := source.Suggest(name, append(inv.GroupNames(), inv.Hosts()...)); near != "" {
			return near
		}
	}
	return "To see the groups and hosts, run: runner inventory -i INVENTORY --graph"
}

package project

import (
	"fmt"
	"strings"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/source"
)

func (p *Project) applyLimit() error {
	pattern := p.options.Limit
	if pattern == "" {
		return nil
	}
	if file, ok := strings.CutPrefix(pattern, "@"); ok {
		text, err := p.env.Files.Text(file)
		if err != nil {
			return err
		}
		pattern = strings.Join(strings.Fields(string(text)), ",")
	}
	terms := inventory.Terms(pattern)
	if p.isAnsible() {
		terms = inventory.AnsibleTerms(pattern)
	}
	hosts, unknown, err := p.inventory.MatchTerms(terms)
	if err != nil {
		return err
	}
	if len(hosts) == 0 {
		return fmt.Errorf("the limit %q matches no host. %s", p.options.Limit, p.inventory.Suggest(unknown))
	}
	for _, name := range unknown {
		p.warnings = append(p.warnings,
			source.Warnf(source.Line("-l", 0), fmt.Sprintf("%q in the limit matches no host", name), "%s", p.inventory.Suggest([]string{name})))
	}
	p.limit = make(map[string]bool, len(hosts))
	for _, name := range hosts {
		p.limit[name] = true
	}
	return nil
}

func (p *Project) inLimit(host string) bool { return p.limit == nil || p.limit[host] }

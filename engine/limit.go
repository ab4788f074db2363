package engine

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/source"
)

func (r *Runner) applyLimit() error {
	pattern := r.options.Limit
	if file, ok := strings.CutPrefix(pattern, "@"); ok {
		text, err := r.env.Files.Text(file)
		if err != nil {
			return err
		}
		pattern = strings.Join(strings.Fields(string(text)), ",")
	} else if pattern == "" {
		return nil
	}
	hosts, unknown, err := r.inventory.Match(pattern)
	if err != nil || len(hosts) == 0 {
		return cmp.Or(err, fmt.Errorf("the limit %q matches no host. %s", r.options.Limit, r.suggestHosts(unknown)))
	}
	for _, name := range unknown {
		r.warnings = append(r.warnings,
			source.Warnf(source.Line("-l", 0), fmt.Sprintf("%q in the limit matches no host", name), "%s", r.suggestHosts([]string{name})))
	}
	r.limit = make(map[string]bool, len(hosts))
	for _, name := range hosts {
		r.limit[name] = true
	}
	return nil
}

func (r *Runner) suggestHosts(unknown []string) string {
	for _, name := range unknown {
		if near := source.Suggest(name, append(r.inventory.GroupNames(), r.inventory.Hosts()...)); near != "" {
			return near
		}
	}
	return "To see the groups and hosts, run: runner inventory -i INVENTORY --graph"
}

package packages

import (
	"context"
	"regexp"
	"slices"

	"github.com/runner/runner/internal/module"
)

var policyEntry = regexp.MustCompile(`(?m)^(\S+):\n  Installed: (\S+)\n  Candidate: (\S+)$`)

// policyProbe asks for the version of each package that apt would install. That spares apt the graph of all dependencies,
// which takes most of a simulation's time.
func (r request) policyProbe(names []string) module.Probe {
	release := r.Args.String("default_release")
	return module.Query(slices.Concat([]string{"apt-cache", "-o", "APT::Cmd::Pattern-Only=true"},
		module.Only(release != "", "-t", release), []string{"policy", "--"}, names)...)
}

// areNewest reads the answer to policyProbe.
func areNewest(policy string, names []string) bool {
	newest := map[string]bool{}
	for _, entry := range policyEntry.FindAllStringSubmatch(policy, -1) {
		name, have, candidate := entry[1], entry[2], entry[3]
		newest[name] = have == candidate && have != "(none)"
	}
	return !slices.ContainsFunc(names, func(name string) bool { return !newest[name] })
}

// hasNothingNewer is true only if latest surely leaves apt-get nothing to do. have is the packages that are whole.
func (m *apt) hasNothingNewer(ctx context.Context, names []string, have installed) bool {
	isMissing := func(name string) bool { return have.matching(name, compareDebian) == nil }
	if m.state() != "latest" || m.Args.Bool("autoremove") || slices.ContainsFunc(names, isMissing) {
		return false
	}
	policy, err := m.Ask(ctx, m.policyProbe(names))
	return err == nil && areNewest(policy, names)
}

// Package system holds the modules that manage services, accounts, the kernel and a host's settings, and those that read its facts.
package system

import "github.com/runner/runner/internal/module"

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return []*module.Module{
		alternativesModule(), authorizedKeyModule(), cronModule(), getentModule(), groupModule(), hostnameModule(), keypairModule(),
		localeGenModule(), modprobeModule(), mountModule(), pamdModule(), rebootModule(), serviceModule(), serviceFactsModule(), setupModule(),
		iptablesModule(), sysctlModule(), systemdModule(), timezoneModule(), userModule(),
	}
}

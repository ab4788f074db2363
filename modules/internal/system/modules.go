// Package system holds the modules that manage packages, services, accounts and the kernel.
package system

import "github.com/runner/runner/internal/module"

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return []*module.Module{
		authorizedKeyModule(), cronModule(), groupModule(), hostnameModule(), modprobeModule(), mountModule(),
		packageModule(), rebootModule(), serviceModule(), sysctlModule(), userModule(),
	}
}

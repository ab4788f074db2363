// Package files holds the modules that put, edit and read files.
package files

import "github.com/runner/runner/internal/module"

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return []*module.Module{
		assembleModule(), blockinfileModule(), copyModule(), fetchModule(), fileModule(), findModule(), iniFileModule(), knownHostsModule(),
		lineinfileModule(), replaceModule(), slurpModule(), statModule(), tempfileModule(), templateModule(), unarchiveModule(),
	}
}

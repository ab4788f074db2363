// Package files holds the modules that put, edit and read files.
package files

import (
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return fileplan.WithLabels(
		withDiff(assembleModule()), withDiff(iniFileModule()), withDiff(replaceModule()),
		withDiffList(blockinfileModule()), withDiffList(copyModule()), withDiffList(lineinfileModule()), withDiffList(templateModule()),
		fetchModule(), fileModule(), findModule(), knownHostsModule(), slurpModule(), statModule(), tempfileModule(), unarchiveModule(),
	)
}

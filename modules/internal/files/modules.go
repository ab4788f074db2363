// Package files holds the modules that put, edit and read files.
package files

import (
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	sources := &sourceCache{}
	return fileplan.WithLabels(
		withDiff(assembleModule().WithLoginHome("dest")), withDiff(iniFileModule()), withDiff(replaceModule()),
		withDiffList(blockinfileModule()), withDiffList(lineinfileModule()),
		withDiffList(copyModule(sources).WithLoginHome("dest")), withDiffList(templateModule().WithLoginHome("dest")),
		fetchModule().WithLoginHome("src"), unarchiveModule(sources).WithLoginHome("dest"),
		fileModule(), findModule(), knownHostsModule(), slurpModule(), statModule(), tempfileModule(),
	)
}

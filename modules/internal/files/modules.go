// Package files holds the modules that put, edit and read files.
package files

import (
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return fileplan.WithLabels(
		withAnsibleResults(assembleModule(), withDiff),
		withAnsibleResults(blockinfileModule(), blockResult, editResult("Path"), withDiffList),
		withAnsibleResults(copyModule(), withDiffList),
		withAnsibleResults(fetchModule(), fetchResult),
		withAnsibleResults(fileModule(), fileResult),
		withAnsibleResults(iniFileModule(), withDiff),
		withAnsibleResults(lineinfileModule(), editResult("Destination"), withDiffList),
		withAnsibleResults(replaceModule(), editResult("Path"), withDiff),
		withAnsibleResults(slurpModule(), slurpResult),
		withAnsibleResults(templateModule(), withDiffList),
		withAnsibleResults(unarchiveModule(), unarchiveResult),
		findModule(), knownHostsModule(), statModule(), tempfileModule(),
	)
}

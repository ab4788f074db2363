// Package control holds the modules that touch no host: they set variables, change the inventory, print and fail.
package control

import "github.com/runner/runner/internal/module"

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return []*module.Module{
		addHostModule(), assertModule(), debugModule(), failModule(), groupByModule(), setFactModule(),
		previewModule(), warnModule(),
		asyncStatusModule(), includeVarsModule(), pauseModule(), setStatsModule(), validateArgumentSpecModule(),
	}
}

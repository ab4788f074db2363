// Package network holds the modules that download, call and wait for servers.
package network

import (
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return fileplan.WithLabels(getURLModule(), uriModule(), waitForModule())
}

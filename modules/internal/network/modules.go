// Package network holds the modules that download, call and wait for servers.
package network

import "github.com/runner/runner/internal/module"

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return []*module.Module{
		getURLModule(), uriModule(), waitForModule(),
	}
}

// Package commands holds the modules that run commands.
package commands

import "github.com/runner/runner/internal/module"

// Modules declares them, with fresh state for one run.
func Modules() []*module.Module {
	return []*module.Module{
		commandModule(), pingModule(), rawModule(), scriptModule(), shellModule(), waitForConnectionModule(),
	}
}

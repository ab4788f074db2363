// Package packages holds the modules that manage packages, and where they come from.
package packages

import "github.com/runner/runner/internal/module"

// Modules declares them.
func Modules() []*module.Module {
	return []*module.Module{
		aptModule(), aptKeyModule(), aptRepositoryModule(), deb822Module(), debconfModule(), dnfModule(), packageModule(),
		packageFactsModule(), pipModule(), rpmKeyModule(), selectionsModule(), yumRepositoryModule(),
	}
}

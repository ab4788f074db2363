// Package builtin lists the built-in modules for the engine and the command.
package builtin

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/modules/internal/commands"
	"github.com/runner/runner/modules/internal/control"
	"github.com/runner/runner/modules/internal/controlplane"
	"github.com/runner/runner/modules/internal/files"
	"github.com/runner/runner/modules/internal/git"
	"github.com/runner/runner/modules/internal/kubernetes"
	"github.com/runner/runner/modules/internal/network"
	"github.com/runner/runner/modules/internal/packages"
	"github.com/runner/runner/modules/internal/rsync"
	"github.com/runner/runner/modules/internal/system"
)

// Modules returns them in the order of their names, with fresh state for one run.
func Modules() []*module.Module {
	all := slices.Concat(commands.Modules(), control.Modules(), files.Modules(), kubernetes.Modules(), network.Modules(),
		packages.Modules(), system.Modules(), controlplane.Modules(), []*module.Module{git.Module(), rsync.Module()})
	slices.SortFunc(all, func(a, b *module.Module) int { return strings.Compare(a.Name, b.Name) })
	return all
}

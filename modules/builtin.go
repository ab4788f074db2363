package modules

import (
	"reflect"

	"github.com/runner/runner/internal/inspect"

	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
)

// builtin has one exported method for each built-in module, in that module's file, so that no list has to be kept.
type builtin struct{ clusters *clusters }

// Builtin returns the built-in modules, with fresh state for one run.
func Builtin() (all []*Module) {
	for _, declare := range reflect.ValueOf(builtin{newClusters()}).Methods() {
		all = append(all, declare.Interface().(func() *Module)())
	}
	return all
}

// builtinEnv is what the engine gives the built-in modules besides Env. It is kept out of the public contract.
type builtinEnv interface {
	// Files reads on the control machine, built-in roles included.
	Files() *source.Files
	SecretSet() *secret.Set
	// Image is the function image().
	Image(reference string) (string, error)
	// Cluster returns --kubeconfig and --context.
	Cluster() (kubeconfig, context string)
	// IsLocal reports whether the host is the control machine.
	IsLocal() bool
	// Manifest hands runner render a task's objects, during Check.
	Manifest(inspect.Manifest)
	// Unrendered says, during Check, that the task has a manifest which only a run can tell.
	Unrendered()
	// Notice is shown once for the whole run.
	Notice(message string)
	// Warn raises a warning event.
	Warn(message string)
	// Epoch differs between two calls if anything may have changed in between.
	Epoch() int64
}

func (c *Call) builtinEnv() builtinEnv { return c.Env.(builtinEnv) }

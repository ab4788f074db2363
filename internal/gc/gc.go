// Package gc tunes the collector for the command. It is a package of its own so that it is
// initialised before the Kubernetes libraries, whose start-up would otherwise trigger collections.
package gc

import (
	"os"
	"runtime/debug"
)

// A run is short and allocates fast, so memory is traded for time, up to a ceiling.
func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(400 << 20)
	}
}

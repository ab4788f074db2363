// Package gc tunes the collector for the command. It is a package of its own so that it is
// initialised before the Kubernetes libraries, whose start-up would otherwise trigger collections.
package gc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const ceiling = 400 << 20

// A run is short and allocates fast, so memory is traded for time, up to a ceiling.
func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(ceiling)
		followEachCollection()
	}
}

// followEachCollection keeps the ceiling above what is in use. A run on very many hosts would otherwise do little but collect.
func followEachCollection() {
	runtime.AddCleanup(new(*int), func(struct{}) {
		inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
		metrics.Read(inUse)
		debug.SetMemoryLimit(int64(max(ceiling, inUse[0].Value.Uint64()*3/2+inUse[1].Value.Uint64())))
		followEachCollection()
	}, struct{}{})
}

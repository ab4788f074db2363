package execute

import (
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/run/schedule"
)

// manyOthers is how many hosts must have been asked for another's sake before all are expected to be.
const manyOthers = 4

type factRound struct {
	batch *schedule.Batch
	probe transport.Probe
}

// expectToAskAll asks all hosts of the batch side by side, once something is going through their facts, which it does one by one.
// It finds the answers at hand then. A host that fails here is asked again when its turn comes.
func (j *job) expectToAskAll(probe transport.Probe) {
	e := j.executor
	asked, _ := e.factRounds.LoadOrStore(factRound{j.Batch, probe}, new(atomic.Int64))
	count := asked.(*atomic.Int64).Add(1)
	if count != manyOthers || e.NoLookAhead {
		return
	}
	var asking errgroup.Group
	asking.SetLimit(e.Forks)
	for _, name := range j.Batch.BatchHosts().Texts() {
		asking.Go(func() error {
			_, _ = j.lookAt(e.Tasks.Vars.Host(name), probe)
			return nil
		})
	}
	_ = asking.Wait()
}

package walk

import (
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
)

// sharding is what the walk learns of whether the playbook means the same when each shard runs it alone.
type sharding struct {
	// refusal is the first reason why it does not.
	refusal atomic.Pointer[source.Problem]
	// readsOthers is the first step that reads another host's variable.
	readsOthers atomic.Pointer[playbook.Step]
	// readsResult holds the includes that read a registered or set variable.
	readsResult sync.Map
	// unnamedSource says that only the run can tell the name of some task's template or file.
	unnamedSource atomic.Bool
	// unnamedVariables says the same of the variables that some task sets.
	unnamedVariables atomic.Bool
}

// Unshardable is the mistake of sharding a playbook. why goes on from "Each shard sees only its own hosts, and".
func Unshardable(where source.Position, why string) *source.Problem {
	return source.Errorf(where, "This playbook cannot be sharded", "Each shard sees only its own hosts, and %s.", why)
}

func (s *sharding) refuse(where source.Position, why string) {
	if s.refusal.Load() == nil {
		s.refusal.CompareAndSwap(nil, Unshardable(where, why))
	}
}

// ShardRefusal is the first reason why the playbook cannot be split into shards, or nil.
func (w *Walker) ShardRefusal() *source.Problem {
	if reader := w.sharding.readsOthers.Load(); reader != nil && w.sharding.unnamedVariables.Load() {
		w.sharding.refuse(reader.Where, "this step reads hostvars, in which earlier steps may have set any variable")
	}
	return w.sharding.refusal.Load()
}

// MayRenderAnyFile reports whether only the run can tell the name of some task's template or file.
func (w *Walker) MayRenderAnyFile() bool { return w.sharding.unnamedSource.Load() }

// noteSharding comes before a step's condition: where the first host decides for all, each shard has another first host.
func (j *job) noteSharding() {
	if j.walker.inShard == nil {
		return
	}
	if j.Step.Kind == playbook.VarsFileStep {
		j.walker.sharding.unnamedSource.Store(true)
	}
	if why := stepAcrossHosts(j.Step); why != "" {
		j.walker.sharding.refuse(j.Step.Where, why)
	}
}

const (
	stopsOneShard  = "any_errors_fatal and max_fail_percentage would stop only the shard that fails"
	addsToOneShard = "this task would add hosts or groups only for those"
)

func changesInventory(m *module.Module) bool { return m.Offline && !m.SetsVariables && !m.ReturnsFacts }

func playAcrossHosts(play *playbook.Play) string {
	switch {
	case play.Serial != nil:
		return "serial would hold only within each"
	case play.AnyErrorsFatal || play.MaxFailPercentage != nil:
		return stopsOneShard
	}
	return ""
}

func stepAcrossHosts(s *playbook.Step) string {
	switch {
	case s.Task == nil:
		return ""
	case s.Kind == playbook.MetaStep && !s.Meta.IsPerHost():
		return "the first host of each would decide on " + string(s.Meta)
	case s.RunOnce != nil && changesInventory(s.Module):
		return addsToOneShard
	case s.RunOnce != nil:
		return "run_once would run this task once in each"
	case s.Throttle != nil:
		return "throttle would hold only within each"
	case s.AnyErrorsFatal != nil:
		return stopsOneShard
	}
	return ""
}

// noteShardedCall follows a task that may run.
func (j *job) noteShardedCall(call *module.Call, errArgs error) {
	if j.walker.inShard == nil || j.quiet {
		return
	}
	sharding := &j.walker.sharding
	if why := playAcrossHosts(j.Batch.Play); why != "" {
		sharding.refuse(j.Batch.Play.Where, why)
	}
	if changesInventory(j.Step.Module) {
		sharding.refuse(j.Step.Where, addsToOneShard)
	}
	if j.Step.DelegateFacts != nil {
		sharding.refuse(j.Step.Where, "delegate_facts would not reach a host in another")
	}
	includesVariables := j.Step.Module.Offline && j.Step.Module.ReturnsFacts
	if includesVariables && (errArgs != nil || !call.Args.AreKnown()) {
		sharding.unnamedVariables.Store(true)
		sharding.unnamedSource.Store(true)
	}
	for _, name := range []string{"src", "template"} {
		if j.Step.Args[name] != nil && (errArgs != nil || !call.Args[name].IsKnown()) {
			sharding.unnamedSource.Store(true)
		}
	}
}

func (j *job) noteShardedRead(name string, ofOtherHost bool) {
	if j.walker.inShard == nil {
		return
	}
	if ofOtherHost {
		j.walker.sharding.readsOthers.CompareAndSwap(nil, j.Step)
	}
	if j.Step.Kind == playbook.IncludeStep && j.walker.book.Runtime[name] {
		j.walker.sharding.readsResult.Store(j.Step, true)
	}
}

const unreadInclude = "only the run can tell whether the steps of this include depend on the others"

// noteUnknownInclude trusts the candidates of a name that is made from facts. A result or a lookup may name any file.
func (j *job) noteUnknownInclude() {
	_, readsResult := j.walker.sharding.readsResult.Load(j.Step)
	if readsResult || j.volatile || len(j.Step.Include.Candidates) == 0 {
		j.walker.sharding.refuse(j.Step.Where, unreadInclude)
	}
}

// noteFailure follows a mistake that the scheduler has met. An include's file may be missing only because an earlier task writes it.
func (w *Walker) noteFailure(s *playbook.Step) {
	if s.Kind == playbook.IncludeStep {
		w.sharding.refuse(s.Where, unreadInclude)
	}
}

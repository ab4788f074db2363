package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// position is what the way down the tree adds to a step.
type position struct {
	// rescuable says that an enclosing block will take on a failure.
	rescuable bool
	// cleaning is set inside always, which runs even when the play has stopped.
	cleaning bool
	// uncertain is set in the walk where the real run may not come.
	uncertain bool
	// quiet is set in the walk of a role that is only to be removed.
	quiet bool
}

func (b *batch) halted(ctx context.Context, at position) bool {
	return ctx.Err() != nil || b.stopped.Load() && !at.cleaning
}

// runSteps is the engine's main loop: each step runs on all hosts that are left, before the next starts.
func (b *batch) runSteps(ctx context.Context, steps []*playbook.Step, hosts []*member, at position) {
	for _, s := range steps {
		hosts = active(hosts)
		if len(hosts) == 0 || b.halted(ctx, at) {
			return
		}
		switch s.Kind {
		case playbook.TaskStep:
			if b.selected(s) {
				b.runTask(ctx, s, hosts, at)
			}
		case playbook.RoleStep:
			b.runRole(ctx, s, hosts, at)
		case playbook.FlushStep:
			b.runHandlers(ctx, b.reaching(ctx, s, hosts, at), at)
		case playbook.PhaseStep:
			if len(s.Steps) > 0 {
				b.runSteps(ctx, s.Steps, b.reaching(ctx, s, hosts, at), at)
			}
		case playbook.BlockStep:
			b.runBlock(ctx, s, hosts, at)
		}
	}
}

func (b *batch) selected(s *playbook.Step) bool {
	return s.Selected(b.options.Tags, b.options.SkipTags)
}

// selection says whether tags leave any of a step's tasks to run, and whether they leave out any that would otherwise run.
func (b *batch) selection(s *playbook.Step) (some, narrowed bool) {
	s.Walk(func(inner *playbook.Step) {
		if inner.Kind == playbook.TaskStep {
			some = some || b.selected(inner)
			narrowed = narrowed || !b.selected(inner) && inner.Selected(nil, nil)
		}
	})
	return some, narrowed
}

// reaching returns the hosts whose conditions let them into a role, phase or flush, which are decided once, at the door.
func (b *batch) reaching(ctx context.Context, s *playbook.Step, hosts []*member, at position) []*member {
	var mu sync.Mutex
	out := map[*member]bool{}
	b.each(hosts, func(m *member) {
		v := &view{ctx: ctx, batch: b, member: m, step: s, position: at}
		yes, err := v.conditions()
		if b.walk != nil && errors.Is(err, value.ErrUnknown) {
			b.walk.unsure[doorKey{s, m}] = true
			return
		} else if yes {
			return
		}
		mu.Lock()
		out[m] = true
		mu.Unlock()
		o := skipped("")
		if err != nil {
			o = failure(err)
		}
		if b.walk != nil {
			b.walk.report(v, o.err)
		} else if s.Kind == playbook.RoleStep || err != nil {
			b.finish(v, b.event(TaskEvent, s, m.name), o)
		}
		b.registerSkipped(s, m, o)
	})
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return out[m] })
}

func (b *batch) registerSkipped(s *playbook.Step, m *member, o outcome) {
	names, _ := b.registers.Get(s, func() (found []string, _ error) {
		s.Walk(func(inner *playbook.Step) {
			if inner.Kind == playbook.TaskStep && inner.Register != "" {
				found = append(found, inner.Register)
			}
		})
		return found, nil
	})
	for _, name := range names {
		if o.unpredictable {
			m.set(name, cty.DynamicVal)
		} else {
			m.setNode(name, b.skippedResult)
		}
	}
}

func (b *batch) runBlock(ctx context.Context, s *playbook.Step, hosts []*member, at position) {
	if b.walk != nil {
		hosts = b.walk.entering(ctx, b, s, hosts)
	}
	body := at
	body.rescuable = at.rescuable || len(s.Rescue) > 0
	b.runSteps(ctx, s.Steps, hosts, body)
	if len(s.Rescue) > 0 {
		rescue := at
		failed := slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return !m.failed || m.gone })
		if b.walk != nil {
			failed, rescue.uncertain = hosts, true
		}
		for _, m := range failed {
			m.failed = false
		}
		b.runSteps(ctx, s.Rescue, failed, rescue)
	}
	if len(s.Always) > 0 {
		// A failed host runs these too, and is failed again afterwards.
		failed := slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return !m.failed })
		for _, m := range failed {
			m.failed = false
		}
		at.cleaning = true
		b.runSteps(ctx, s.Always, hosts, at)
		for _, m := range failed {
			m.failed = true
		}
	}
}

func (b *batch) runTask(ctx context.Context, s *playbook.Step, hosts []*member, at position) {
	running := hosts
	if s.RunOnce {
		running = hosts[:1]
	}
	start := b.event(StartEvent, s, "")
	start.Hosts = len(running)
	b.emit(start)
	b.each(running, func(m *member) {
		v := &view{ctx: ctx, batch: b, member: m, step: s, position: at}
		if b.walk != nil {
			v.share(hosts, b.walk.task(v))
			return
		}
		release, ok := b.admit(ctx, s)
		if !ok {
			return
		}
		event := b.event(TaskEvent, s, m.name)
		o := v.execute()
		release()
		v.share(hosts, b.finish(v, event, o))
	})
	b.enforceThresholds(hosts, at)
}

// admit waits for a free fork and, under throttle, for the task's own turn.
func (b *batch) admit(ctx context.Context, s *playbook.Step) (release func(), ok bool) {
	b.mu.Lock()
	if s.Throttle > 0 && b.throttles[s] == nil {
		b.throttles[s] = make(chan struct{}, s.Throttle)
	}
	gates := slices.DeleteFunc([]chan struct{}{b.throttles[s], b.slots}, func(gate chan struct{}) bool { return gate == nil })
	b.mu.Unlock()
	for _, gate := range gates {
		gate <- struct{}{}
	}
	release = func() {
		for _, gate := range gates {
			<-gate
		}
	}
	if ctx.Err() != nil {
		release()
	}
	return release, ctx.Err() == nil
}

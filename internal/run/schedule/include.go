package schedule

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/playbook"
)

// turn is an inclusion, and the hosts that take it together.
type turn struct {
	playbook.Inclusion
	hosts []*hostState
}

// runInclude reads each target once, and runs it on the hosts that name it.
func (b *Batch) runInclude(ctx context.Context, s *playbook.Step, hosts []*hostState, policy playbook.Policy, at position) {
	if policy.RunOnce {
		hosts = hosts[:1]
	}
	entries := b.enter(ctx, s, hosts, at)
	for i, answer := range entries.answers {
		b.share(hosts[i], hosts[i], answer.Result, at)
	}
	turns := entries.turns()
	// All is read first, so that the handlers of a later turn are there for an earlier one.
	read := map[string]*playbook.Included{}
	for _, t := range turns {
		if read[t.Target] == nil {
			read[t.Target] = b.load(ctx, s, t, at)
		}
	}
	at.fatal = false
	for _, t := range turns {
		if included := read[t.Target]; included != nil {
			for _, h := range t.hosts {
				h.Bind(s, t.Vars)
			}
			b.runSteps(ctx, included.Steps, t.hosts, at)
		}
	}
}

// load fails the hosts of a turn whose target has a mistake, and then returns nil.
func (b *Batch) load(ctx context.Context, s *playbook.Step, t *turn, at position) *playbook.Included {
	included, err := s.Include.Load(ctx, t.Target)
	if err != nil {
		b.stage(s, active(t.hosts), at, func(_ int, job Job) Result { return b.scheduler.Executor.Fail(job, err) })
		return nil
	}
	if warn := b.scheduler.Env.OnWarning; warn != nil {
		for _, warning := range included.Warnings {
			warn(warning)
		}
	}
	b.addHandlers(included.Handlers)
	b.scheduler.Vars.Export(b.Play, &included.Exports)
	return included
}

// turns groups the hosts by what they include and with which item, in the order in which each first comes up, as Ansible does.
func (e entries) turns() (turns []*turn) {
	type key struct {
		target, item string
		repeat       int
	}
	known := map[key]*turn{}
	repeats := map[key]int{}
	for i, answer := range e.answers {
		clear(repeats)
		for _, inclusion := range answer.Inclusions {
			first := key{target: inclusion.Target, item: inclusion.Key}
			k := key{first.target, first.item, repeats[first]}
			repeats[first]++
			if known[k] == nil {
				known[k] = &turn{Inclusion: inclusion}
				turns = append(turns, known[k])
			}
			known[k].hosts = append(known[k].hosts, e.hosts[i])
		}
	}
	return turns
}

// Handlers lists the play's handlers, and those that includes have brought so far.
func (b *Batch) Handlers() []*playbook.Step {
	if grown := b.handlers.Load(); grown != nil {
		return *grown
	}
	return b.Play.Handlers
}

func (b *Batch) addHandlers(more []*playbook.Step) {
	for len(more) > 0 {
		before, all := b.handlers.Load(), b.Handlers()
		if len(all) >= len(more) && slices.Equal(all[len(all)-len(more):], more) {
			return
		}
		all = append(slices.DeleteFunc(slices.Clone(all), func(h *playbook.Step) bool { return slices.Contains(more, h) }), more...)
		if b.handlers.CompareAndSwap(before, &all) {
			return
		}
	}
}

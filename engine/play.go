package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// batch is a play on the hosts that run it together: all of them, or one share under serial.
type batch struct {
	*run
	play *playbook.Play
	// all is the play's hosts, and hosts those of this batch.
	all, hosts []*member
	maxFail    int
	// stopped ends the playbook.
	stopped atomic.Bool
	// entered holds what each host's role blocks evaluated to.
	entered sync.Map
	// incomplete holds the roles in which something failed.
	incomplete sync.Map
	// registers holds the names that the tasks below a step register.
	registers once.Map[*playbook.Step, []string]
	failures  atomic.Int64
}

func (r *run) plays(ctx context.Context) {
	for _, play := range r.book.Plays {
		if ctx.Err() != nil || !r.play(ctx, play) {
			return
		}
	}
}

// play reports whether the playbook goes on.
func (r *run) play(ctx context.Context, play *playbook.Play) bool {
	first := &batch{run: r, play: play}
	hosts, sizes, err := first.prepare(ctx)
	if err != nil {
		first.failPlay(ctx, err)
		return r.walk != nil
	}
	if r.walk != nil {
		sizes = []int{len(hosts)}
	}
	for rest := hosts; len(rest) > 0 && ctx.Err() == nil; {
		size := min(sizes[0], len(rest))
		b := &batch{run: r, play: play, all: hosts, hosts: rest[:size], maxFail: first.maxFail}
		rest = rest[size:]
		if len(sizes) > 1 {
			sizes = sizes[1:]
		}
		r.emit(Event{Kind: PlayEvent, Play: play.Name, Hosts: size})
		b.runPlay(ctx)
		// As in Ansible, a batch that fails whole ends the playbook.
		if b.stopped.Load() || len(active(b.hosts)) == 0 {
			return false
		}
	}
	return true
}

func (b *batch) failPlay(ctx context.Context, err error) {
	if b.walk != nil {
		b.walk.add(b.play.Where, err, false)
		return
	}
	b.finish(&view{ctx: ctx, batch: b, member: b.member("localhost"), step: b.play.Step},
		b.event(TaskEvent, b.play.Step, "localhost"), failure(err))
}

func (b *batch) runPlay(ctx context.Context) {
	whole := func(hosts []*member) {
		b.runSteps(ctx, b.play.Steps, hosts, position{})
		b.runHandlers(ctx, hosts, position{})
	}
	if b.walk != nil {
		b.walk.enterPlay(ctx, b)
	}
	if !b.play.Free || b.walk != nil {
		whole(b.hosts)
		return
	}
	var running sync.WaitGroup
	for _, m := range b.hosts {
		running.Go(func() { whole([]*member{m}) })
	}
	running.Wait()
}

// prepare evaluates the play's own attributes, which see no host's variables.
func (b *batch) prepare(ctx context.Context) (hosts []*member, sizes []int, err error) {
	scope := (&view{ctx: ctx, batch: b, member: &member{place: &inventory.Host{}}, step: b.play.Step}).scope()
	pattern, err := scope.Eval(b.play.Hosts)
	if err != nil || !pattern.IsWhollyKnown() {
		return nil, []int{1}, err
	}
	terms := []string{value.Text(pattern)}
	if value.IsList(pattern) {
		terms = modules.Args{"hosts": pattern}.Strings("hosts")
	}
	names, unknown, err := b.inventory.Load().Match(strings.Join(terms, ","))
	if err != nil {
		return nil, nil, source.At(b.play.Hosts.Range(), err)
	}
	if b.walk != nil {
		b.walk.matched(b, strings.Join(terms, ","), names, unknown)
	}
	for _, name := range names {
		if b.limit != nil && !b.limit[name] || b.walk == nil && !b.shard.has(name) {
			continue
		}
		if m := b.member(name); !m.failed && !m.gone {
			hosts = append(hosts, m)
		}
	}
	b.maxFail = -1
	if b.play.MaxFailPercentage != nil {
		if b.maxFail, err = evalAs(scope, b.play.MaxFailPercentage, value.Whole); err != nil {
			return nil, nil, err
		}
	}
	sizes = []int{len(hosts)}
	if b.play.Serial != nil {
		sizes, err = evalAs(scope, b.play.Serial, func(v cty.Value) ([]int, error) { return batchSizes(v, len(hosts)) })
	}
	return hosts, sizes, err
}

func evalAs[T any](scope *expr.Scope, e hcl.Expression, convert func(cty.Value) (T, error)) (result T, err error) {
	v, err := scope.Eval(e)
	if err != nil {
		return result, err
	} else if !v.IsWhollyKnown() {
		return result, value.ErrUnknown
	}
	result, err = convert(v)
	return result, source.At(e.Range(), err).Err()
}

func batchSizes(serial cty.Value, total int) (sizes []int, err error) {
	items := []cty.Value{serial}
	if value.IsList(serial) && serial.LengthInt() > 0 {
		items = serial.AsValueSlice()
	}
	for _, item := range items {
		text, isShare := strings.CutSuffix(value.Text(item), "%")
		size, err := strconv.Atoi(text)
		switch {
		case err != nil || size < 0:
			return nil, fmt.Errorf(`serial must be a number, a share such as "25%%", or a list of those, not %s`, value.JSON(item))
		case isShare:
			size = max(1, size*total/100)
		case size == 0:
			size = total
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

func active(hosts []*member) []*member {
	out := func(m *member) bool { return m.failed || m.gone }
	if !slices.ContainsFunc(hosts, out) {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), out)
}

// enforceThresholds runs after each task, on the hosts that took part in it.
func (b *batch) enforceThresholds(hosts []*member, at position) {
	lost := len(hosts) - len(active(hosts))
	if lost == 0 {
		return
	}
	if b.play.AnyErrorsFatal && at.rescuable {
		for _, m := range hosts {
			m.failed = true
		}
		return
	}
	failures := b.failures.Load()
	if !at.rescuable {
		failures = b.failures.Add(int64(lost))
	}
	if b.play.AnyErrorsFatal || b.maxFail >= 0 && int(failures)*100 > b.maxFail*len(b.hosts) {
		if !b.stopped.Swap(true) {
			b.emit(Event{
				Kind: NoticeEvent, Msg: fmt.Sprintf("Stopping: %d of %d hosts failed in the play %q.", failures, len(b.hosts), b.play.Name),
			})
		}
	}
}

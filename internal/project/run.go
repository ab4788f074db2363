package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/event"
	"github.com/runner/runner/internal/execute"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/schedule"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/task"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/vars"
	"github.com/runner/runner/internal/walk"
)

// newPass starts with the variables as they were loaded, whatever an earlier pass has set.
func (p *Project) newPass() *task.Evaluator {
	o := &p.options
	flags := vars.Flags{
		Check: o.Check, Diff: o.Diff, Verbosity: o.Verbosity, Forks: o.Forks, Tags: o.Tags, SkipTags: o.SkipTags, Limit: o.Limit, User: o.User,
	}
	store := vars.NewStore(vars.Inputs{Inventory: p.inventory, Playbook: p.book, Extra: p.extra, Flags: flags})
	return &task.Evaluator{Env: p.env, Vars: store, Options: o.Options}
}

// Validate walks the playbook with no connection. The error is a *Refusal with every mistake found.
func (p *Project) Validate(ctx context.Context) error {
	if p.preview != nil {
		return nil
	} else if p.book == nil {
		return &Refusal{text: "Error: No playbook was named\n"}
	}
	var inShard func(string) bool
	if p.shard.count > 0 {
		inShard = p.shard.has
	}
	tasks := p.newPass()
	var doubts source.Problems
	p.onWarning(func(warning *source.Problem) { doubts = append(doubts, warning) })
	walker := walk.New(p.book, tasks, inShard)
	(&schedule.Scheduler{
		Options: schedule.Options{Tags: p.options.Tags, SkipTags: p.options.SkipTags, Forks: 1, Selects: p.inLimit},
		Env:     p.env, Vars: tasks.Vars, Executor: walker, Handlers: walker, Observer: walker,
	}).Run(ctx, p.book.Plays)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	preview, problems := walker.Result()
	problems = slices.Concat(problems, doubts, p.unknownTags(), p.unreadVariables(walker.NamesRead))
	for _, keeper := range p.keepers() {
		for _, warning := range keeper.Review() {
			problems = append(problems, source.Warnf(source.Position{}, warning, ""))
		}
	}
	if p.strict && problems.Err() == nil && len(problems)+len(p.warnings) > 0 {
		problems = append(problems, source.Errorf(source.Position{}, "With --strict, a warning refuses the run", ""))
	}
	if err := p.refuse(problems); err != nil {
		return err
	}
	p.preview = preview
	return nil
}

// Run validates the playbook, and then runs it. emit is called for one event at a time.
// The error is a *Refusal, in which case nothing was touched. Failures of tasks and hosts are in the recap.
func (p *Project) Run(ctx context.Context, emit func(event.Event)) (*event.Recap, error) {
	if err := p.Validate(ctx); err != nil {
		return nil, err
	}
	o, tasks := &p.options, p.newPass()
	log := event.NewLog(emit, p.env.Secrets.Hide, o.Check)
	if p.shard.count > 0 {
		log.Emit(event.Event{Kind: event.ShardStarted, Msg: fmt.Sprint(p.shard.index, "/", p.shard.count)})
	}
	for _, warning := range p.Warnings() {
		log.Emit(event.Event{Kind: event.Warning, Msg: warning})
	}
	p.logWarnings(log)
	executor := &execute.Executor{
		Options: execute.Options{
			Check: o.Check, Prune: o.Prune, NoLookAhead: o.NoLookAhead, Tags: o.Tags, SkipTags: o.SkipTags, Inventory: p.inventoryID(),
		},
		Tasks: tasks, Log: log, Reviewer: p.reviewer,
		Dialer: &transport.Dialer{Timeout: o.Timeout, KnownHosts: o.KnownHosts, HostKeyChecking: o.HostKeyChecking, ReadOnly: o.Check, Ask: o.Ask},
	}
	selects := func(host string) bool { return p.inLimit(host) && p.shard.has(host) }
	(&schedule.Scheduler{
		Options: schedule.Options{Tags: o.Tags, SkipTags: o.SkipTags, Forks: o.Forks, Selects: selects, Prune: o.Prune},
		Env:     p.env, Vars: tasks.Vars, Executor: executor, Handlers: executor, Observer: executor,
	}).Run(ctx, p.book.Plays)
	executor.NoteLeftovers(ctx)
	for _, keeper := range p.keepers() {
		keeper.Close()
	}
	executor.Close()
	return log.End(ctx.Err() != nil), nil
}

func (p *Project) inventoryID() execute.InventoryID {
	var sources []string
	for _, name := range p.options.Inventories {
		sources = append(sources, source.ExpandHome(name))
	}
	if source.IsBuiltin(p.book.Dir) {
		return execute.NewInventoryID(sources, ".")
	}
	return execute.NewInventoryID(sources, p.book.Dir)
}

func (p *Project) keepers() (keepers []module.Keeper) {
	for _, m := range p.options.Modules {
		if m.Keeper != nil && !slices.Contains(keepers, m.Keeper) {
			keepers = append(keepers, m.Keeper)
		}
	}
	return keepers
}

func (p *Project) unknownTags() (problems source.Problems) {
	given := slices.Concat(p.options.Tags, p.options.SkipTags)
	known := []string{"all", "always", "never", "tagged", "untagged"}
	for i := 0; i < len(p.book.Plays) && len(given) > 0; i++ {
		p.book.Plays[i].Walk(func(s *playbook.Step) { known = append(known, s.Tags...) })
	}
	for _, tag := range given {
		if !slices.Contains(known, tag) {
			problems = append(problems, source.Warnf(source.Position{}, fmt.Sprintf("No step has the tag %q", tag), "%s", source.Suggest(tag, known)))
		}
	}
	return problems
}

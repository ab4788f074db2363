package project

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/runner/runner/internal/ansible/factcache"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/run/notes"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/run/walk"
	"github.com/runner/runner/internal/source"
)

// inputs leaves out the playbook, which may still be loading.
func (p *Project) inputs() vars.Inputs {
	o := &p.options
	flags := vars.Flags{
		Check: o.Check, Diff: o.Diff, Verbosity: o.Verbosity, Forks: o.Forks, Tags: o.Tags, SkipTags: o.SkipTags, Limit: o.Limit, User: o.User,
		MergesMaps: p.env.Settings.MergesMaps, HidesFactVariables: p.env.Settings.HidesFactVariables,
	}
	return vars.Inputs{Inventory: p.inventory, Extra: p.extra, Flags: flags}
}

// newPass starts with the variables as they were loaded, whatever an earlier pass has set.
func (p *Project) newPass() *task.Evaluator { return p.newPassWith(p.cachedNames) }

func (p *Project) newPassWith(cached func(host string) factcache.Entry) *task.Evaluator {
	inputs := p.inputs()
	inputs.Cached = cached
	inputs.Playbook, inputs.Reload, inputs.Beside = p.book, p.reloadInventory, p.beside
	inputs.Sharding = p.sharding()
	return &task.Evaluator{Env: p.env, Vars: vars.NewStore(inputs), Options: p.options.Options, Ask: p.options.Ask}
}

// walk reports whether the task that --start-at-task names was met.
func (p *Project) walk(ctx context.Context, tasks *task.Evaluator, walker *walk.Walker, selects func(string) bool) bool {
	o := &p.options
	scheduler := &schedule.Scheduler{
		Options: schedule.Options{
			Tags: o.Tags, SkipTags: o.SkipTags, Forks: runtime.GOMAXPROCS(0), InOrder: walker.InOrder, Selects: selects, StartAt: o.StartAtTask,
			TakesRepeat: walker.TakesRepeat,
		},
		Env: p.env, Vars: tasks.Vars, Executor: walker, Handlers: walker, Observer: walker,
	}
	scheduler.Run(ctx, p.book.Plays)
	return scheduler.Started()
}

// Validate walks the playbook with no connection. The error is a *Refusal with every mistake found.
func (p *Project) Validate(ctx context.Context) error {
	p.catalog.Plugins.During(ctx)
	if p.preview != nil {
		return nil
	}
	if p.book == nil {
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
	started := p.walk(ctx, tasks, walker, p.inLimit)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	preview, problems := walker.Result()
	problems = slices.Concat(problems, p.unsupported(walker), doubts, p.unknownTags(), p.unreadVariables(walker.NamesRead()))
	problems = append(problems, p.checkSharding(walker, problems)...)
	if !started {
		problems = append(problems, source.Errorf(source.Position{}, fmt.Sprintf("No task has the name %q", p.options.StartAtTask),
			"--start-at-task takes a name or a pattern, as --list-tasks shows them. It does not look inside include_tasks or include_role."))
	}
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
	defer p.Close()
	if err := p.askPrompts(); err != nil {
		return nil, err
	}
	if err := p.Validate(ctx); err != nil {
		return nil, err
	}
	if err := p.checkWithFacts(ctx); err != nil {
		return nil, err
	}
	o, tasks := &p.options, p.newPassWith(p.cachedFacts)
	log := event.NewLog(emit, p.env.Secrets.Hide, o.Check)
	if p.shard.count > 0 {
		log.Emit(event.Event{Kind: event.ShardStarted, Msg: fmt.Sprint(p.shard.index, "/", p.shard.count)})
	}
	p.sayRelease(log)
	for _, warning := range p.Warnings() {
		log.Emit(event.Event{Kind: event.Warning, Msg: warning})
	}
	p.logWarnings(log)
	executor := p.newExecutor(tasks, log)
	p.env.AfterEffect = executor.ForgetEarlyAnswers
	selects := func(host string) bool { return p.inLimit(host) && p.shard.has(host) }
	(&schedule.Scheduler{
		Options: schedule.Options{
			Tags: o.Tags, SkipTags: o.SkipTags, Forks: o.Forks, Selects: selects, Prune: o.Prune, StartAt: o.StartAtTask, ForceHandlers: o.ForceHandlers,
			Confirm: o.Confirm,
		},
		Env: p.env, Vars: tasks.Vars, Executor: executor, Handlers: executor, Observer: executor,
	}).Run(ctx, p.book.Plays)
	executor.NoteLeftovers(ctx)
	p.saveFacts(tasks.Vars, log)
	for _, keeper := range p.keepers() {
		keeper.Close()
	}
	executor.Close()
	return log.End(ctx.Err() != nil), nil
}

func (p *Project) newExecutor(tasks *task.Evaluator, log *event.Log) *execute.Executor {
	o := &p.options
	return &execute.Executor{
		Options: execute.Options{
			Check: o.Check, Prune: o.Prune, Forks: o.Forks, NoLookAhead: o.NoLookAhead, Tags: o.Tags, SkipTags: o.SkipTags, Origin: p.origin(),
			FactsRead: sync.OnceValue(p.factsRead),
		},
		Tasks: tasks, Log: log, Reviewer: p.reviewer,
		Dialer: &transport.Dialer{Timeout: o.Timeout, KnownHosts: o.KnownHosts, HostKeyChecking: o.HostKeyChecking, ReadOnly: o.Check,
			Ask: o.Ask},
	}
}

func (p *Project) origin() notes.Origin {
	var sources []string
	for _, name := range p.options.Inventories {
		sources = append(sources, source.ExpandHome(name))
	}
	return notes.NewOrigin(sources, p.options.Playbook)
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
	known = append(known, "notest", "molecule-notest", "molecule-idempotence-notest") // Molecule skips these in every run.
	if len(given) > 0 {
		p.book.WalkAll(func(s *playbook.Step) { known = append(known, s.Tags...) })
	}
	for _, tag := range given {
		if !slices.Contains(known, tag) {
			problems = append(problems, source.Warnf(source.Position{}, fmt.Sprintf("No step has the tag %q", tag), "%s",
				source.Suggest(tag, known)))
		}
	}
	return problems
}

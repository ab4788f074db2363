package project

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/walk"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// unsupported returns what the walk has found that cannot run. What depends on facts is left to checkWithFacts, unless this is validate.
func (p *Project) unsupported(walker *walk.Walker) source.Problems {
	blocked := walker.Blocked()
	p.needsFacts = walker.NeedsFacts()
	p.mayBeRefused = p.needsFacts && len(blocked) > 0
	if p.listUnread && !p.strict {
		return append(blocked, walker.Unreached()...)
	}
	if blocked.Err() != nil || p.strict {
		return blocked
	}
	return nil
}

// MayBeRefused reports, after Validate, whether the hosts' facts may yet lead a run to something that is unsupported.
func (p *Project) MayBeRefused() bool { return p.mayBeRefused }

// checkWithFacts walks once more, with the hosts' facts, which tell whether the run comes to something that cannot run. It changes
// nothing.
func (p *Project) checkWithFacts(ctx context.Context) error {
	if !p.needsFacts {
		return nil
	}
	tasks := p.newPass()
	executor := p.newExecutor(tasks, event.NewLog(func(event.Event) {}, p.env.Secrets.Hide, true))
	defer executor.Close()
	walker := walk.New(p.book, tasks, nil)
	walker.Facts = func(job schedule.Job) value.Value { return executor.Facts(ctx, job) }
	p.env.OnWarning = nil
	p.walk(ctx, tasks, walker, func(host string) bool { return p.inLimit(host) && p.shard.has(host) })
	return p.refuse(walker.Blocked())
}

// SyntaxCheck refuses what cannot run in the tasks that no condition guards, and warns of it in the others. It needs no inventory.
func (p *Project) SyntaxCheck() error { return p.refuse(p.writtenUnsupported()) }

func (p *Project) writtenUnsupported() (problems source.Problems) {
	p.book.WalkAll(func(s *playbook.Step) {
		for _, problem := range s.Unsupported {
			found := *problem
			found.Warning = isGuarded(s)
			problems = append(problems, &found)
		}
	})
	return problems
}

// isGuarded reports whether anything around a step may keep a host from reaching it.
func isGuarded(s *playbook.Step) bool {
	for around := s; around != nil; around = around.Parent {
		mayBeSkipped := around.When != nil || around.IsHandler() || slices.Contains(around.Tags, "never")
		mayHaveNoItems := around.Task != nil && around.Loop != nil
		mayIncludeOthers := around != s && around.Include != nil && len(around.Include.Candidates) > 1
		if mayBeSkipped || mayHaveNoItems || mayIncludeOthers {
			return true
		}
	}
	return false
}

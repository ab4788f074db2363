package main

import (
	"context"
	"strings"
	"sync"

	"github.com/runner/runner/cmd/runner/internal/report"
)

// stepper asks the questions of --step, one at a time.
type stepper struct {
	// interrupt ends the run, when no more answers can come.
	interrupt context.CancelFunc
	mu        sync.Mutex
	continues bool
}

func (f *flags) runStepwise(ctx context.Context, playbook string) error {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	s := &stepper{interrupt: interrupt}
	f.Confirm = func(task string) bool { return s.confirm(ctx, task) }
	return f.run(ctx, playbook, textReport(f.Verbosity > 0))
}

func (s *stepper) confirm(ctx context.Context, task string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.continues {
		return true
	}
	answers := make(chan string, 1)
	go func() {
		answer, err := ask("Perform task: "+report.Safe(task)+" (N)o/(y)es/(c)ontinue: ", false)
		if err != nil {
			s.interrupt()
		}
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case <-ctx.Done():
		return false
	case answer := <-answers:
		s.continues = answer == "c" || answer == "continue"
		return s.continues || answer == "y" || answer == "yes"
	}
}

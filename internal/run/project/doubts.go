package project

import (
	"sync"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/source"
)

// onWarning hands over what evaluating finds doubtful, once for each place, however many hosts come to it.
func (p *Project) onWarning(take func(*source.Problem)) {
	var mu sync.Mutex
	seen := map[string]bool{}
	p.env.OnWarning = func(warning *source.Problem) {
		mu.Lock()
		defer mu.Unlock()
		if !seen[warning.Error()] {
			seen[warning.Error()] = true
			take(warning)
		}
	}
}

// logWarnings makes events of them, for the run. The log drops those that the walk has given already.
func (p *Project) logWarnings(log *event.Log) {
	p.onWarning(func(warning *source.Problem) {
		log.Emit(event.Event{Kind: event.Warning, Msg: p.env.Files.Describe(warning, p.env.Secrets.Hide)})
	})
}

package report

import (
	"sync"
	"time"
)

// longestSilence is how long a pipe gets no line before it is told what the run is waiting for.
const longestSilence = 12 * time.Second

// silence notices that a report has written nothing for too long. Its methods need the report's lock.
type silence struct {
	// timer is nil before the first task, and after the run.
	timer *time.Timer
}

// watch has speak called, under the lock, after each long silence.
func (s *silence) watch(lock sync.Locker, speak func()) {
	if s.timer != nil {
		return
	}
	s.timer = time.AfterFunc(longestSilence, func() {
		lock.Lock()
		defer lock.Unlock()
		if s.timer != nil {
			speak()
		}
	})
}

// interrupt comes with all that is written.
func (s *silence) interrupt() {
	if s.timer != nil {
		s.timer.Reset(longestSilence)
	}
}

func (s *silence) stop() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

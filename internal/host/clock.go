package host

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A finding is believed for only so long, as others may change a host too. It takes time to go round many hosts,
// and a limit that ran out in one round would have every task ask every host again.
const (
	maxAge           = time.Minute
	maxAgePerMachine = 100 * time.Millisecond
)

// Clock ticks whenever anything, on any host or cluster, may have changed. It is one for the whole run,
// since two inventory names can be one machine, and one host's command can change another.
type Clock struct {
	ticks, machines atomic.Int64

	mu sync.RWMutex
	// anything is the tick of the last change that could have reached anywhere. touched has those of the changes since.
	anything int64
	touched  map[place]int64
	// logins is the last change that may alter what a login or sudo gives: groups, limits, variables.
	logins moment
}

type moment struct {
	tick int64
	time time.Time
}

// Tick marks a change that may be anywhere.
func (c *Clock) Tick() { c.touch(nil) }

func (c *Clock) lastLoginChange() moment {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.logins
}

// Now is equal at two moments only if nothing was changed between them.
func (c *Clock) Now() int64 { return c.ticks.Load() }

// touch marks a change of some places, or with none, of any.
func (c *Clock) touch(places []place) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.ticks.Add(1)
	if len(places) == 0 || slices.Contains(places, loginSettings()) {
		c.logins = moment{now, time.Now()}
	}
	if len(places) == 0 || slices.Contains(places, anyFile()) {
		c.anything, c.touched = now, nil
		return
	}
	if c.touched == nil {
		c.touched = map[place]int64{}
	}
	for _, p := range places {
		c.touched[p] = now
	}
}

// stamp says when a finding was made, and what it rests on. With no places, that is everything.
type stamp struct {
	tick   int64
	time   time.Time
	places []place
}

func (c *Clock) holds(s stamp) bool {
	switch {
	case time.Since(s.time) > maxAge+time.Duration(c.machines.Load())*maxAgePerMachine:
		return false
	case s.tick == c.Now():
		return true
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(s.places) > 0 && c.anything <= s.tick && !slices.ContainsFunc(s.places, func(p place) bool { return c.touched[p] > s.tick })
}

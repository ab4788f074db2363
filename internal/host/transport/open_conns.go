package transport

import (
	"context"
	"slices"
	"sync"
	"syscall"
)

const (
	// maxOneTimers is how many connections stay open although nothing says that they will be needed again.
	// A host with nothing to change is asked only once.
	maxOneTimers = 1000
	// spared is how many of the connections that were used last are left alone, as their tasks may not be over.
	spared = 128
)

// openConns keeps the connections of a run within the limit of open files, by closing idle ones.
type openConns struct {
	mu sync.Mutex
	// budget is the most files that the idle and the held connections may cost together.
	budget, idleFiles, heldFiles int
	// idle is in the order of last use.
	idle []*Conn
	// oneTimers is how many of those have been made only once.
	oneTimers int
	// reserved is the part of the budget that is set aside for local shells, once there are any.
	reserved    int
	reserveOnce sync.Once
	// turns limits the hosts that are in use at once.
	turns chan struct{}
}

// tenancy is what openConns knows of one connection. cost is 0 while it is closed.
type tenancy struct{ holders, cost, logins int }

// fileBudget is the share of the open files that hosts may use. Go has raised the soft limit as far as it can.
func fileBudget() int {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, 1<<20)) * 3 / 4
}

// localFiles is the part of that which local shells may use.
func localFiles() int { return fileBudget() / 3 }

// enter is hold for the use of a shell. It waits while those in use leave no room for another connection.
func (o *openConns) enter(ctx context.Context, c *Conn) (leave func(), err error) {
	if c.target.Local {
		return o.hold(c), nil
	}
	o.mu.Lock()
	if o.turns == nil {
		o.turns = make(chan struct{}, max(1, fileBudget()-localFiles()))
	}
	o.mu.Unlock()
	select {
	case o.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	release := o.hold(c)
	return func() {
		release()
		<-o.turns
	}, nil
}

// hold keeps a connection open until release is called. Others may be closed for it.
func (o *openConns) hold(c *Conn) (release func()) {
	if c.target.Local {
		o.reserveOnce.Do(o.reserveForLocal)
		return func() {}
	}
	o.update(c, func() { c.holders++ })
	o.makeRoom()
	return func() { o.update(c, func() { c.holders-- }) }
}

func (o *openConns) reserveForLocal() {
	o.mu.Lock()
	o.reserved = localFiles()
	o.mu.Unlock()
	o.makeRoom()
}

func (o *openConns) makeRoom() {
	for victim := o.victim(); victim != nil; victim = o.victim() {
		victim.mu.Lock()
		if o.isUnheld(victim) {
			victim.reset()
		}
		victim.mu.Unlock()
	}
}

// connected notes what a connection costs from now on.
func (o *openConns) connected(c *Conn, cost int) {
	o.update(c, func() {
		c.cost = cost
		if cost > 0 {
			c.logins++
		}
	})
}

func (o *openConns) update(c *Conn, change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.unlist(c)
	o.heldFiles -= c.heldCost()
	change()
	o.heldFiles += c.heldCost()
	if c.holders == 0 && c.cost > 0 {
		o.idle = append(o.idle, c)
		o.idleFiles += c.cost
		o.oneTimers += c.asOneTimer()
	}
}

// heldCost counts a connection that is being made too.
func (t *tenancy) heldCost() int { return min(t.holders, 1) * max(t.cost, 1) }

func (t *tenancy) asOneTimer() int { return max(0, 2-t.logins) }

func (o *openConns) unlist(c *Conn) {
	if c.holders > 0 || c.cost == 0 {
		return
	}
	if i := slices.Index(o.idle, c); i >= 0 {
		o.idle = slices.Delete(o.idle, i, i+1)
		o.idleFiles -= c.cost
		o.oneTimers -= c.asOneTimer()
	}
}

func (o *openConns) isUnheld(c *Conn) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return c.holders == 0
}

// victim takes a connection that is one too many off the list. Tasks go round the hosts in the same order, so the one
// that has been idle longest is the next to be needed, and it is a recent one that goes.
func (o *openConns) victim() (victim *Conn) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.budget == 0 {
		o.budget = fileBudget()
	}
	overBudget := o.idleFiles+o.heldFiles+o.reserved > o.budget
	if len(o.idle) == 0 || !overBudget && o.oneTimers <= maxOneTimers {
		return nil
	}
	candidates := o.idle[:max(1, len(o.idle)-spared)]
	if overBudget {
		victim = candidates[len(candidates)-1]
	}
	for _, c := range slices.Backward(candidates) {
		if c.logins == 1 {
			victim = c
			break
		}
	}
	if victim != nil {
		o.unlist(victim)
	}
	return victim
}

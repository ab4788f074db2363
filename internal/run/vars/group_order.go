package vars

import (
	"slices"
	"sync"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
)

// joining is the hosts that the latest group_by has put into groups.
type joining struct {
	mu    sync.Mutex
	step  *playbook.Step
	batch PlayHosts
	// position has each host's place in the batch, and members those that have joined each group, in that order.
	position map[string]int
	members  map[string][]string
}

// JoinGroup is AddHost for the resolver's own host. The hosts of one task join in the play's order, whichever of them ends first.
func (r *Resolver) JoinGroup(group string) (changed bool) {
	s, name := r.Host.store, r.Host.Name
	j := &s.joining
	j.mu.Lock()
	defer j.mu.Unlock()
	if !s.AddHost(name, []string{group}, nil) {
		return false
	}
	if j.step != r.Step || j.batch != r.PlayHosts {
		j.start(r.Step, r.PlayHosts)
	}
	members := j.members[group]
	at, _ := slices.BinarySearchFunc(members, name, func(a, b string) int { return j.position[a] - j.position[b] })
	if at < len(members) {
		next := members[at]
		move := func(hosts *inventory.Inventory) { hosts.MoveBefore(group, name, next) }
		move(s.Inventory())
		s.noteChange(move)
	}
	j.members[group] = slices.Insert(members, at, name)
	return true
}

func (j *joining) start(step *playbook.Step, batch PlayHosts) {
	j.step = step
	j.batch = batch
	j.members = map[string][]string{}
	j.position = map[string]int{}
	for i, name := range batch.BatchHosts().Texts() {
		j.position[name] = i
	}
}

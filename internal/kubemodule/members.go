package kubemodule

import (
	"context"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
)

// planMembers uninstalls the role from the clusters that deleted objects stand for, unless the role still reaches them.
func (cs *Clusters) planMembers(ctx context.Context, c *module.Call, from map[*kube.Client][]*kube.Change, reached map[string]bool) (
	changes []*kube.Change, acts []func(context.Context) error, err error,
) {
	for client, deleted := range from {
		for _, change := range deleted {
			member, err := client.Member(change)
			if err != nil {
				return nil, nil, err
			} else if member == nil || reached[member.ID] {
				continue
			}
			reached[member.ID] = true
			cs.mu.Lock()
			cs.opened = append(cs.opened, member.Cluster)
			cs.mu.Unlock()
			left, act, err := member.PlanUninstall(ctx, c.Role.Name, c.Role.ID)
			if err != nil {
				return nil, nil, err
			}
			changes, acts = append(changes, left...), append(acts, act)
		}
	}
	return changes, acts, nil
}

package kubernetes

import (
	"context"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
)

// CountLeftovers reads the record of a role that is switched off. It does not log in to a host only for that.
func (cs *clusters) CountLeftovers(ctx context.Context, c *module.Call) int {
	s, err := selectCluster(c)
	if _, opened := cs.opened.Load(s); err != nil || s.host != "" && !opened {
		return 0
	}
	client, err := cs.connectTo(ctx, c, s)
	if err != nil {
		return 0
	}
	client.Progress = func(string) {}
	refs, _ := client.Recorded(ctx, &kube.ApplySet{Name: c.Role.Name, ID: c.Role.ID, Namespace: client.RecordNamespace})
	return len(refs)
}

package prune

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/directive"
)

// member is another cluster that an object stands for, as a multi-cluster manager's Cluster does. When
// the object is pruned, no task names that cluster any more, so only the object still knows the way there.
type member struct {
	*apply.Applier
	object kube.Ref
}

// memberOf returns the cluster whose object the change deletes, or nil. It sends nothing.
func memberOf(c *apply.Applier, change *kube.Change) (*member, error) {
	path := appliedAnnotation(change.Live, directive.MemberKubeconfig)
	if path == "" || change.Action != kube.Deleted && change.Live.GetDeletionTimestamp() == nil {
		return nil, nil
	}
	m := &member{object: change.Ref}
	encoded, _ := kube.FieldAt(change.Live, path).(string)
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, m.failed(fmt.Errorf("%s is not base64", path))
	}
	config, err := client.EmbeddedConfig(text, "", change.Ref.String(), func(name string) ([]byte, error) {
		return nil, errors.New("it names the file " + name + ", which is not read for a kubeconfig from a cluster")
	})
	if err != nil {
		return nil, m.failed(err)
	}
	other, err := c.Elsewhere(config)
	m.Applier = &apply.Applier{Client: other, Run: c.Run}
	return m, m.failed(err)
}

func (m *member) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot uninstall from the cluster of %s: %w. To leave that cluster as it is, remove the annotation %s",
		m.object, err, directive.MemberKubeconfig)
}

// PlanMembers uninstalls the set from the clusters that the deleted objects stand for, but for those whose ID is in reached.
func (plan *Plan) PlanMembers(ctx context.Context, reached map[string]bool) (plans []*Plan, err error) {
	for _, change := range plan.Changes {
		m, err := memberOf(plan.cluster, change)
		if err != nil {
			return nil, err
		}
		if m == nil || reached[m.ID] {
			continue
		}
		reached[m.ID] = true
		set := &apply.Set{Key: plan.set.Key}
		uninstall, err := PlanFor(ctx, m.Applier, set, Pruning{Uninstall: true})
		if err != nil {
			return nil, m.failed(err)
		}
		plans = append(plans, uninstall)
	}
	return plans, nil
}

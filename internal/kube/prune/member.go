package kube

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
)

// member is another cluster that an object stands for, as a multi-cluster manager's Cluster does. When
// the object is pruned, no task names that cluster any more, so only the object still knows the way there.
type member struct {
	*Client
	object Ref
}

// member returns the cluster whose object the change deletes, or nil. It sends nothing.
func (c *Client) member(change *Change) (*member, error) {
	path := appliedAnnotation(change.live, memberAnnotation)
	if path == "" || change.Action != Deleted && change.live.GetDeletionTimestamp() == nil {
		return nil, nil
	}
	m := &member{object: change.Ref}
	encoded, _ := fieldAt(change.live, path).(string)
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, m.failed(fmt.Errorf("%s is not base64", path))
	}
	config, err := EmbeddedConfig(text, "", change.Ref.String(), func(name string) ([]byte, error) {
		return nil, errors.New("it names the file " + name + ", which is not read for a kubeconfig from a cluster")
	})
	if err != nil {
		return nil, m.failed(err)
	}
	client := *c
	client.Cluster, err = c.session.Connect(config, nil)
	m.Client = &client
	return m, m.failed(err)
}

func (m *member) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot uninstall from the cluster of %s: %w. To leave that cluster as it is, remove the annotation %s",
		m.object, err, memberAnnotation)
}

// PlanMembers uninstalls the set from the clusters that the deleted objects stand for, but for those whose ID is in reached.
func (plan *PrunePlan) PlanMembers(ctx context.Context, reached map[string]bool) (plans []*PrunePlan, err error) {
	for _, change := range plan.Changes {
		m, err := plan.client.member(change)
		if err != nil {
			return nil, err
		}
		if m == nil || reached[m.ID] {
			continue
		}
		reached[m.ID] = true
		set := &ApplySet{Name: plan.set.Name, ID: plan.set.ID, Namespace: plan.set.Namespace, Release: plan.set.Release}
		uninstall, err := m.PlanPrune(ctx, set, Pruning{Uninstall: true})
		if err != nil {
			return nil, m.failed(err)
		}
		plans = append(plans, uninstall)
	}
	return plans, nil
}

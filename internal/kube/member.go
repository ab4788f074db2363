package kube

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
)

// Member is another cluster that an object stands for, as a multi-cluster manager's Cluster does. When
// the object is pruned, no task names that cluster any more, so only the object still knows the way there.
type Member struct {
	*Client
	object Ref
}

// Member returns the cluster whose object the change deletes, or nil. It sends nothing; the caller closes it.
func (c *Client) Member(change *Change) (*Member, error) {
	path := appliedAnnotation(change.live, memberAnnotation)
	if path == "" || change.Action != Deleted && change.live.GetDeletionTimestamp() == nil {
		return nil, nil
	}
	member := &Member{object: change.Ref}
	encoded, _ := fieldAt(change.live, path).(string)
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, member.failed(fmt.Errorf("%s is not base64", path))
	}
	config, err := EmbeddedConfig(text, "", change.Ref.String(), func(name string) ([]byte, error) {
		return nil, errors.New("it names the file " + name + ", which is not read for a kubeconfig from a cluster")
	})
	if err != nil {
		return nil, member.failed(err)
	}
	client := *c
	client.Cluster, err = Connect(config, nil, c.lease.holder)
	member.Client = &client
	return member, member.failed(err)
}

func (m *Member) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot uninstall from the cluster of %s: %w. To leave that cluster as it is, remove the annotation %s",
		m.object, err, memberAnnotation)
}

// PlanUninstall finds what the role has on the member.
func (m *Member) PlanUninstall(ctx context.Context, role, id string) (changes []*Change, uninstall func(context.Context) error, err error) {
	in := &Install{Role: role, ID: id, RecordNamespace: m.RecordNamespace}
	left, err := m.PlanLeftovers(ctx, in, true, true)
	if err != nil {
		return nil, nil, m.failed(err)
	}
	return left.Changes, func(ctx context.Context) error {
		if _, err := m.Lock(ctx); err != nil {
			return err
		}
		return m.ClearLeftovers(ctx, in, left)
	}, nil
}

package controlplane

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
)

// peerTimeout is enough for a second opinion on a host that SSH did not reach. By default, etcd's members hear from each other
// ten times a second.
const peerTimeout = 750 * time.Millisecond

func memberModule() *module.Module {
	return &module.Module{
		Name: "etcd_member",
		Summary: "Removes a member from etcd, and sees that it is gone. It runs on a control-plane host that stays, " +
			"and refuses if the others would have no quorum.",
		Args: hostArgs(
			module.Text("name", "The member.").AsRequired(),
			module.TextList("addresses", "Its host's addresses, which find a member that has another name, or none yet."),
			module.Flag("only_joining", false, "Remove the member only if it has not finished joining."),
			module.TextList("unreachable", "The members whose hosts runner could not reach. Less time is spent on finding them dead."),
			module.Choice("state", "kubeadm adds members.", "absent").WithoutDefault().AsRequired(),
			module.Duration("timeout", "How long to keep trying.").WithDefault("1m")),
		Plan: planMember,
	}
}

func planMember(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	h, err := readControlPlane(ctx, c)
	if err != nil {
		return plan, err
	}
	client, err := h.etcd(ctx)
	if err != nil {
		return plan, err
	}
	var leaving *etcd.Member
	err = h.keepTrying(ctx, c.Args.Duration("timeout"), func() (err error) {
		leaving, err = h.findLeaving(ctx, client)
		return err
	})
	if leaving == nil || err != nil {
		return plan, err
	}
	if own := h.pods["etcd"]; own != nil && own.Member().Name == leaving.Name {
		return plan, fmt.Errorf("%s is the member of %s itself. Run this on a host that stays", leaving.Label(), c.Hostname)
	}
	plan.Changed = true
	plan.Msg = fmt.Sprintf("removed %s (%s)", leaving.Label(), leaving.ID)
	plan.Act = func(ctx context.Context, _ *module.Result) error {
		// etcd refuses for some seconds after a member has connected.
		if err := h.keepTrying(ctx, c.Args.Duration("timeout"), func() error { return client.Remove(ctx, *leaving) }); err != nil {
			return fmt.Errorf("cannot remove %s from etcd: %w", leaving.Label(), err)
		}
		return nil
	}
	return plan, nil
}

// findLeaving returns nil if there is no member to remove, and an error if etcd cannot do without it.
func (h host) findLeaving(ctx context.Context, client *etcd.Client) (*etcd.Member, error) {
	name := h.Args.String("name")
	members, err := client.Members(ctx, func(m etcd.Member) time.Duration {
		switch {
		case m.Name == name:
			return etcd.NotAsked
		case slices.Contains(h.Args.Strings("unreachable"), m.Name):
			return peerTimeout
		}
		return healthTimeout
	})
	leaving := findMember(members, name, h.Args.Strings("addresses"))
	if leaving == nil || h.Args.Bool("only_joining") && !leaving.Joining {
		return nil, err
	}
	return leaving, etcd.CheckRemoval(members, *leaving)
}

func findMember(members []etcd.Member, name string, addresses []string) *etcd.Member {
	i := slices.IndexFunc(members, func(m etcd.Member) bool { return m.Name == name })
	if i < 0 {
		i = slices.IndexFunc(members, func(m etcd.Member) bool {
			return slices.ContainsFunc(m.PeerURLs, func(peer string) bool { return slices.Contains(addresses, kubeadm.HostOfURL(peer)) })
		})
	}
	if i < 0 {
		return nil
	}
	return &members[i]
}

package controlplane

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/module"
)

func memberModule() *module.Module {
	return &module.Module{
		Name: "etcd_member",
		Summary: "Removes a member from etcd, and sees that it is gone. It runs on a control-plane host that stays, " +
			"and refuses if the others would have no quorum.",
		Args: hostArgs(
			module.Text("name", "The member.").AsRequired(),
			module.TextList("addresses", "Its host's addresses, which find a member that has another name, or none yet."),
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
	err = h.keepTrying(ctx, c.Args.Duration("timeout"), func() error {
		members, err := client.Members(ctx)
		leaving = findMember(members, c.Args.String("name"), c.Args.Strings("addresses"))
		if leaving == nil {
			return err
		}
		return etcd.CheckRemoval(members, *leaving)
	})
	if leaving == nil || err != nil {
		return plan, err
	}
	if own := h.pods["etcd"]; own != nil && own.Member().Name == leaving.Name {
		return plan, fmt.Errorf("%s is the member of %s itself. Run this on a host that stays", leaving.Label(), c.Hostname)
	}
	plan.Changed, plan.Msg = true, fmt.Sprintf("removed %s (%s)", leaving.Label(), leaving.ID)
	plan.Act = func(ctx context.Context, _ *module.Result) error {
		// etcd refuses for some seconds after a member has connected.
		if err := h.keepTrying(ctx, c.Args.Duration("timeout"), func() error { return client.Remove(ctx, *leaving) }); err != nil {
			return fmt.Errorf("cannot remove %s from etcd: %w", leaving.Label(), err)
		}
		return nil
	}
	return plan, nil
}

func findMember(members []etcd.Member, name string, addresses []string) *etcd.Member {
	i := slices.IndexFunc(members, func(m etcd.Member) bool { return m.Name == name })
	if i < 0 {
		i = slices.IndexFunc(members, func(m etcd.Member) bool {
			return slices.ContainsFunc(m.PeerURLs, func(peer string) bool {
				parsed, err := url.Parse(peer)
				return err == nil && slices.Contains(addresses, parsed.Hostname())
			})
		})
	}
	if i < 0 {
		return nil
	}
	return &members[i]
}

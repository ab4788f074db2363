package controlplane

import (
	"context"
	"fmt"
	"time"

	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func nodeWaitModule() *module.Module {
	return &module.Module{
		Name: "kubeadm_node_wait",
		Summary: "Waits until a kubelet that was restarted has reported its version and a ready node. " +
			"It runs on a control-plane host, and asks that host's own API server. A check does not wait.",
		Args: hostArgs(
			module.Text("name", "The node.").AsRequired(),
			module.Text("version", "The version that its kubelet has to report.").AsRequired(),
			module.Number("since", "When the kubelet was started, in seconds since 1970 by its host's clock. No earlier report counts."),
			module.Duration("timeout", "How long to wait.").WithDefault("6m")),
		Plan: planNodeWait,
	}
}

func planNodeWait(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	if c.CheckMode {
		return plan, nil
	}
	session := client.NewSession()
	defer session.Close()
	cluster, err := connectOwnServer(ctx, c, session)
	if err != nil {
		return plan, err
	}
	name, timeout := c.Args.String("name"), c.Args.Duration("timeout")
	err = host{Call: c}.keepTrying(ctx, timeout, func() error {
		node, err := cluster.Get(ctx, nodeRef(name))
		if err != nil {
			return err
		}
		if node == nil {
			return fmt.Errorf("the cluster has no node %s", name)
		}
		started := time.Unix(int64(c.Args.Int("since")), 0)
		return kubeadm.NodeOf(value.FromGo(node.Object)).CheckBack(c.Args.String("version"), started)
	})
	if err != nil {
		return plan, fmt.Errorf("after %s, %w. See journalctl -u kubelet there, mend the cause, and run this again", timeout, err)
	}
	return plan, nil
}

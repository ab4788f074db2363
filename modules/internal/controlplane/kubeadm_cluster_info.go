package controlplane

import (
	"context"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/record"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func clusterInfoModule() *module.Module {
	return &module.Module{
		Name: "kubeadm_cluster_info",
		Summary: "Lists the nodes as kube_info does, and the roles as kube_role_info does, from a control-plane host's own API server. " +
			"It works while the cluster's endpoint is down.",
		Args:    hostArgs(module.Text("record_namespace", "Where the roles' records are.").WithDefault("kube-system")),
		Results: []string{"resources", "roles"},
		Plan:    planClusterInfo,
	}
}

func planClusterInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	session := client.NewSession()
	defer session.Close()
	cluster, err := connectOwnServer(ctx, c, session)
	if err != nil {
		return plan, err
	}
	var nodes, roles []value.Value
	err = cluster.Each(ctx, nodeRef(""), "", "", func(node *kube.Object) { nodes = append(nodes, value.FromGo(node.Object)) })
	if err != nil {
		return plan, err
	}
	cluster.RecordNamespace = c.Args.String("record_namespace")
	records, err := record.Examine(ctx, cluster)
	for _, health := range records {
		roles = append(roles, value.Object(map[string]value.Value{
			"name": value.String(health.Name), "id": value.String(health.ID), "objects": value.Int(health.Objects),
			"healthy": value.Bool(len(health.Problems) == 0), "problems": value.Strings(health.Problems),
		}))
	}
	plan.Set("resources", value.List(nodes...))
	plan.Set("roles", value.List(roles...))
	return plan, err
}

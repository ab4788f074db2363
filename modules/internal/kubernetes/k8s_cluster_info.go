package kubernetes

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) k8sClusterInfoModule() *module.Module {
	return &module.Module{
		Name:    "k8s_cluster_info",
		Aliases: []string{"kubernetes.core.k8s_cluster_info", "community.kubernetes.k8s_cluster_info"},
		Summary: "Reads the API server's version and kinds, as Ansible's module does.",
		Args:    append(k8sClusterArgs(), module.Ignored("invalidate_cache", "the server is always asked.")),
		Results: []string{"apis", "connection", "version"},
		Plan:    cs.planClusterInfo,
	}
}

func (cs *clusters) planClusterInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	found, err := cluster.Describe(ctx)
	if err != nil {
		return plan, err
	}
	apis := map[string]value.Value{}
	for apiVersion, resources := range found.Kinds {
		kinds := map[string]value.Value{}
		for _, r := range resources {
			kinds[r.Kind] = value.Object(map[string]value.Value{
				"name": value.String(r.Name), "singular_name": value.String(r.SingularName), "short_names": value.Strings(r.ShortNames),
				"categories": value.Strings(r.Categories), "namespaced": value.Bool(r.Namespaced),
				"preferred": value.Bool(found.Preferred[apiVersion]),
			})
		}
		apis[apiVersion] = value.Object(kinds)
	}
	way := found.Connection
	plan.Set("apis", value.Object(apis))
	plan.Set("version", plainValue(map[string]any{"client": "runner", "server": map[string]any{"kubernetes": found.Version}}))
	plan.Set("connection", value.Object(map[string]value.Value{
		"host": value.String(way.Host), "verify_ssl": value.Bool(way.Verifies), "username": textOrNull(way.Username),
		"cert_file": textOrNull(way.CertFile), "ssl_ca_cert": textOrNull(way.CAFile), "password": value.Null(), "proxy": value.Null(),
	}))
	return plan, nil
}

func textOrNull(text string) value.Value {
	if text == "" {
		return value.Null()
	}
	return value.String(text)
}

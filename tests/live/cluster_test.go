//go:build live

package live

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// neighborAddress is that of a host that is no node, but a client, a router or a registry.
const neighborAddress = "192.0.2.9"

// cluster has one control-plane node, which is the first of nodes. All nodes run pods.
type cluster struct {
	*labtest.Site
	nodes    []*lab.Node
	neighbor *lab.Node
}

// bareCluster has hosts that are no nodes yet.
func bareCluster(site *labtest.Site, numbers ...int) *cluster {
	c := &cluster{Site: site, nodes: site.Boot(numbers...)}
	c.SetHosts(c.nodes[:1], c.nodes)
	c.T.Cleanup(c.explainFailure)
	return c
}

// startCluster makes an empty cluster with the kubeadm role.
func startCluster(t *testing.T, numbers ...int) *cluster {
	c := bareCluster(labtest.NewSite(t), numbers...)
	c.create()
	return c
}

// create is the first run of cluster.hcl.
func (c *cluster) create() {
	c.T.Helper()
	c.apply()
	c.UseAPIServer(c.nodes[0])
}

func (c *cluster) bootNeighbor() { c.neighbor = c.Boot(9)[0] }

func (c *cluster) explainFailure() {
	if !c.T.Failed() {
		return
	}
	for _, node := range c.nodes {
		logs, _ := node.Run("tail -n 12 /var/log/pods/*/*/*.log | cut -c -400")
		c.T.Logf("The pods of %s:\n%s", node.Name, logs)
	}
	state, _ := c.nodes[0].Run(`export KUBECONFIG=/etc/kubernetes/admin.conf
kubectl get pods -A -o wide --request-timeout=20s
kubectl get events -A --field-selector type=Warning --request-timeout=20s`)
	c.T.Log(state)
}

func clusterPlaybook() string { return filepath.Join(lab.Root(), "cluster.hcl") }

// apply runs cluster.hcl.
func (c *cluster) apply(flags ...string) (output string) {
	c.T.Helper()
	return c.Run(slices.Concat(flags, []string{clusterPlaybook()})...)
}

// fail runs cluster.hcl, in which a task must fail.
func (c *cluster) fail(flags ...string) (output string) {
	c.T.Helper()
	output, exitCode := c.Try(slices.Concat(flags, []string{clusterPlaybook()})...)
	require.Equal(c.T, 2, exitCode)
	return output
}

// requireConverged runs cluster.hcl, which must change nothing.
func (c *cluster) requireConverged() {
	c.T.Helper()
	require.NotContains(c.T, c.RequireUnchanged(clusterPlaybook()), "does not run with the inventory's settings")
}

func uninstallPlay(roles ...string) string {
	play := "play \"Uninstall\" {\n  hosts = \"kube_control_plane[0]\"\n"
	for _, role := range roles {
		play += "  role \"" + role + "\" { state = \"absent\" }\n"
	}
	return play + "}\n"
}

func (c *cluster) uninstall(role string) {
	c.T.Helper()
	c.Write("uninstall.hcl", uninstallPlay(role))
	c.Run("uninstall.hcl")
}

// example reads the variables of one of the repository's examples.
func example(t *testing.T, role string) string {
	text, err := os.ReadFile(filepath.Join(lab.Root(), "examples", role, "group_vars", "all.yml"))
	require.NoError(t, err)
	return string(text)
}

// edited replaces text that must be there.
func edited(t *testing.T, variables string, oldAndNew ...string) string {
	for pair := range slices.Chunk(oldAndNew, 2) {
		require.Contains(t, variables, pair[0])
	}
	return strings.NewReplacer(oldAndNew...).Replace(variables)
}

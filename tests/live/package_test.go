//go:build live

package live

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// testPackage installs the .deb of a release on the node, and applies the sample from there.
func testPackage(t *testing.T, c *cluster) {
	dist := t.TempDir()
	// Without RELEASE_ENV, the build uses this machine's Go and its cache.
	build := exec.Command("make", "-C", lab.Root(), "dist", "PLATFORMS=linux-amd64", "VERSION=v1.2.3", "RELEASE_ENV=", "DIST="+dist)
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	files, err := exec.Command("tar", "-c", "-C", dist, "runner_1.2.3_amd64.deb", "-C", lab.Root(), "inventory").Output()
	require.NoError(t, err)

	node := c.nodes[0]
	c.SetVariables(metalLB + metricsServer)
	c.loadImages(c.images()...)
	require.NoError(t, node.Feed(bytes.NewReader(files), "tar", "-x", "-C", "/srv"))
	c.On(node, "apt-get install -y /srv/runner_1.2.3_amd64.deb")
	require.Contains(t, c.On(node, "runner version"), "runner v1.2.3 ")
	require.Regexp(t, `(?s)bash-completion/completions/runner\n.*man1/runner.1.gz`, c.On(node, "dpkg --verify runner; dpkg -L runner"))

	const run = "runner -i /srv/inventory -e kubeconfig=/etc/kubernetes/admin.conf builtin:cluster.hcl"
	require.Contains(t, c.On(node, run), "created IPAddressPool metallb-system/primary")
	require.Contains(t, c.On(node, run+" --detailed-exitcode"), "changed=0")
	c.On(node, "apt-get purge -y runner; test ! -e /usr/bin/runner")
}

//go:build live

package live

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"

	"github.com/runner/runner/tests/lab"
)

const registryUser, registryPassword = "robot", "lab-password"

// startPrivateRegistry serves the images at node2:5000, to those who log in.
func (c *cluster) startPrivateRegistry(images ...string) {
	hash, err := bcrypt.GenerateFromPassword([]byte(registryPassword), bcrypt.MinCost)
	require.NoError(c.t, err)
	c.on(c.neighbor, fmt.Sprintf(`set -e
echo '%s:%s' >/etc/docker/registry/users
echo '{version: 0.1, storage: {filesystem: {rootdirectory: /var/lib/docker-registry}}, http: {addr: ":5000"},
  auth: {htpasswd: {realm: lab, path: /etc/docker/registry/users}}}' >/etc/docker/registry/config.yml
systemctl restart docker-registry`, registryUser, hash))
	c.eventually("401 Unauthorized", func() (string, error) { return c.node.Run("! busybox wget -O- http://node2:5000/v2/ 2>&1", nil) })

	text, err := os.ReadFile(lab.GuestFile("key"))
	require.NoError(c.t, err)
	key, err := ssh.ParsePrivateKey(text)
	require.NoError(c.t, err)
	tunnel, err := ssh.Dial("tcp", fmt.Sprint("127.0.0.1:", c.neighbor.SSHPort),
		&ssh.ClientConfig{User: "root", Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: ssh.InsecureIgnoreHostKey()})
	require.NoError(c.t, err)
	defer tunnel.Close()
	for _, reference := range images {
		image, err := tarball.ImageFromPath(c.archive(reference), nil)
		require.NoError(c.t, err)
		_, path, _ := strings.Cut(reference, "/")
		target, err := name.ParseReference("node2:5000/"+path, name.Insecure)
		require.NoError(c.t, err)
		require.NoError(c.t, remote.Write(target, image, remote.WithTransport(&http.Transport{DialContext: tunnel.DialContext}),
			remote.WithAuth(&authn.Basic{Username: registryUser, Password: registryPassword})))
	}
}

// TestShufflePods runs the example on a real node, with the server's image in place of BusyBox and no sidecar.
func TestShufflePods(t *testing.T) {
	c := startCluster(t)
	c.startPrivateRegistry(shuffleController, shuffleWebhook, shuffleServer)
	variables := edited(t, example(t, "shuffle-service"),
		"sidecarContainers:\n      - {name: exporter, image: \"prom/statsd-exporter:v0.28.0\"}", "initContainerImage: "+shuffleServer,
		"replicas: 1", "xmxSize: 512M\n    replicas: 1",
	) + fmt.Sprintf(`image_registry: node2:5000
image_pull_secrets: [container-registry]
image_registry_auth: {username: %s, password: %s}
# The guest has one CPU.
kube_patches: [{target: {kind: Deployment}, patch: [{op: remove, path: /spec/template/spec/containers/0/resources}]}]
`, registryUser, registryPassword)

	// inJava runs a script in the /proc folder of each Java with that main class.
	inJava := func(class, script string) func() (string, error) {
		return func() (string, error) {
			return c.node.Run(`for pid in $(pgrep -f '[o]rg.apache.uniffle.`+class+` --conf'); do cd /proc/$pid && `+script+`; done`, nil)
		}
	}
	const server, conf = "server.ShuffleServer", "/data/rssadmin/rss/conf/server.conf"
	c.set(variables)
	c.apply("-t", "shuffle-service")
	c.eventually(`-Xmx512M .* --conf `+conf, inJava(server, `tr '\0' ' ' <cmdline`))
	c.eventually(`(?s)app.expired 60000.*app.expired 60000`,
		inJava("coordinator.CoordinatorServer", "cat root/data/rssadmin/rss/conf/coordinator.conf"))
	c.eventually(`(?s)quorum rss-coordinator-rss-0-headless.*capacity 1g.*basePath /data1/rssdata.*MEMORY_LOCALFILE`,
		inJava(server, "cat root"+conf))
	c.eventually(`^1000$`, inJava(server, "stat -c %u ."))
	require.Equal(t, "1000\n1000", c.on(c.node, "stat -c %u /data/rss /data/logs/rss/rss-shuffle-server-rss/shuffle_server.out"))
	// The start script looks for the port every ten seconds, and ends the container if nothing listens.
	c.await("is alive", "-n", "rss-system", "logs", "rss-shuffle-server-rss-0")
	output, changed := c.run("-t", "shuffle-service", "builtin:cluster.hcl")
	require.False(t, changed, output)

	before := c.eventually(`^\d+$`, inJava(server, "echo $pid"))
	c.set(edited(t, variables, "capacity: 1g", "capacity: 300m"))
	c.apply("-t", "shuffle-service")
	require.NotContains(t, c.eventually(`capacity 300m`, inJava(server, "echo pid $pid, && cat root"+conf)), "pid "+before+",")

	c.uninstall("shuffle-service")
	c.requireShuffleGone()
}

package tests

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// The image is built and run with buildah, which needs no engine. Stand-ins take the place of the two base images.
func TestContainer(t *testing.T) {
	t.Parallel()
	_, err := exec.LookPath("buildah")
	require.NoError(t, err, "install buildah")
	p, _ := addOn(t, "inventory")
	p.env = append(p.env, "BUILDAH_ISOLATION=chroot")
	buildah := func(args ...string) string {
		return strings.TrimSpace(p.must("buildah", append([]string{"--root", p.path("storage"), "--runroot",
			p.path("run"), "--storage-driver", "vfs"}, args...)...))
	}
	defer buildah("rmi", "--all", "--force")
	busybox, err := lab.Tool("busybox")
	require.NoError(t, err)
	p.must("sh", "-c", "mkdir -p base/bin base/tmp && cp "+busybox+" base/bin/sh")
	base := buildah("from", "scratch")
	buildah("copy", base, "base", "/")
	buildah("config", "--env", "PATH=/bin:/goroot/bin", base)
	buildah("commit", base, "stand-in")

	// The same paths inside as outside let the build use this machine's Go caches.
	build := []string{"build", "--pull-never", "--build-arg", "GO_IMAGE=stand-in", "--build-arg", "BASE_IMAGE=stand-in", "-t", "runner"}
	config := []string{"config", "--env", "GOPROXY=off", "--env", "GOFLAGS=-mod=mod"}
	for _, name := range []string{"GOROOT", "GOMODCACHE", "GOCACHE"} {
		out, err := exec.Command("go", "env", name).Output()
		require.NoError(t, err)
		dir := strings.TrimSpace(string(out))
		build = append(build, "-v", dir+":"+dir)
		config = append(config, "--env", name+"="+dir)
		if name == "GOROOT" {
			config = append(config, "--env", "PATH=/bin:"+dir+"/bin")
		}
	}
	buildah(append(config, base)...)
	buildah("commit", base, "stand-in")
	buildah(append(build, lab.Root())...)
	require.Equal(t, "[/runner]", buildah("inspect", "--type", "image", "--format", "{{.OCIv1.Config.Entrypoint}}", "runner"))

	container := buildah("from", "--pull-never", "runner")
	run := func(more ...string) string {
		p.must("chmod", "-R", "a+rX", "inventory")
		return buildah(append([]string{
			"run", "--user", "1234", "-v", p.path("inventory") + ":/inventory:ro", container, "--", "/runner",
			"-i", "/inventory", "cluster.hcl",
		}, more...)...)
	}
	p.write("inventory/kubeconfig", p.read("cluster/kubeconfig"))
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "created IPAddressPool")
	versions := p.resourceVersions()
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "changed=0")

	server := p.fleet(t, 1, nil)
	p.write("sshd/home/.kube/config", p.read("cluster/kubeconfig"))
	p.write("inventory/key", p.read("sshd/key"))
	p.write("inventory/known_hosts", p.read("sshd/known_hosts"))
	require.Contains(t,
		run("-e", fmt.Sprintf("ansible_connection=ssh ansible_host=127.0.0.2 ansible_port=%d", server.Port), "-u", server.User,
			"--private-key", "/inventory/key", "--known-hosts", "/inventory/known_hosts"), "changed=0")
	require.Equal(t, versions, p.resourceVersions())
}

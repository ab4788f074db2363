package cli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestContainer(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "inventory")
	store := lab.ImageStore(p.Path("images"))
	buildah := func(args ...string) string {
		out, err := store.Buildah(args...)
		require.NoError(t, err)
		return out
	}
	require.NoError(t, store.BuildRunner("runner"))
	defer buildah("rmi", "--all", "--force")
	require.Equal(t, "[/runner]", buildah("inspect", "--type", "image", "--format", "{{.OCIv1.Config.Entrypoint}}", "runner"))

	container := buildah("from", "--pull-never", "runner")
	run := func(more ...string) string {
		p.Must("chmod", "-R", "a+rX", "inventory")
		return buildah(append([]string{
			"run", "--user", "1234", "-v", p.Path("inventory") + ":/inventory:ro", container, "--", "/runner",
			"-i", "/inventory", "cluster.hcl",
		}, more...)...)
	}
	p.Write("inventory/kubeconfig", p.Read("cluster/kubeconfig"))
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "created IPAddressPool")
	versions := p.ResourceVersions()
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "changed=0")

	server := p.Fleet(t, 1, nil)
	p.Write("sshd/home/.kube/config", p.Read("cluster/kubeconfig"))
	p.Write("inventory/key", p.Read("sshd/key"))
	p.Write("inventory/known_hosts", p.Read("sshd/known_hosts"))
	require.Contains(t,
		run("-e", fmt.Sprintf("ansible_connection=ssh ansible_host=127.0.0.2 ansible_port=%d", server.Port), "-u", server.User,
			"--private-key", "/inventory/key", "--known-hosts", "/inventory/known_hosts"), "changed=0")
	require.Equal(t, versions, p.ResourceVersions())

	playbooks, err := filepath.Glob(filepath.Join(lab.Root(), "*.hcl"))
	require.NoError(t, err)
	require.Contains(t, playbooks, filepath.Join(lab.Root(), "upgrade-cluster.hcl"))
	for _, playbook := range playbooks {
		buildah("run", "--user", "1234", container, "--", "/runner", "--syntax-check", filepath.Base(playbook))
	}

	// No public server is at hand. But a client that knows a root tries its key, and names it in the error.
	root, address := serveInNameOfPublicRoot(t)
	for _, task := range []string{
		fmt.Sprintf("helm {\nname = \"a\"\nchart_ref = \"a\"\nrelease_namespace = \"a\"\nchart_repo_url = %q\n}", address),
		fmt.Sprintf("uri { url = %q }", address),
	} {
		p.Write("inventory/download.hcl", "play \"p\" {\nhosts = \"all\"\ntask \"t\" {\n"+task+"\n}\n}\n")
		p.Must("chmod", "a+r", "inventory/download.hcl")
		_, err := store.Buildah("run", "--user", "1234", "-v", p.Path("inventory")+":/inventory:ro", container, "--",
			"/runner", "-i", "localhost,", "-c", "local", "/inventory/download.hcl")
		require.ErrorContains(t, err, fmt.Sprintf("candidate authority certificate %q", root))
	}
}

// serveInNameOfPublicRoot starts an HTTPS server whose certificate names a public root as its issuer, but is signed by its own key.
func serveInNameOfPublicRoot(t *testing.T) (root, address string) {
	root = "ISRG Root X1"
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	issuer := &x509.Certificate{
		Subject: pkix.Name{Country: []string{"US"}, Organization: []string{"Internet Security Research Group"}, CommonName: root},
	}
	leaf := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, leaf, issuer, key.Public(), key)
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return root, server.URL
}

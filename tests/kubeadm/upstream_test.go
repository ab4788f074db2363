package kubeadm

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestWhatDependsOnUpstreamsVersions(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Write("inventory/hosts", "[kube_control_plane]\ncp1 ip=192.0.2.1\n")
	for _, c := range []struct{ command, variables, want string }{
		{"images", "kube_version: 1.36.8", `(?s)coredns:v1.14.2.*etcd:3.6.8-0.*kube-scheduler:v1.36.8\n\S+pause:3.10.2\n$`},
		{"validate", "kube_version: 1.38.0", "runner knows Kubernetes up to 1.37, and not 1.38.0"},
		{"validate", "kube_network_plugin: calico\ncalico_version: 3.32.0", "Calico's CRDs are in a chart of their own"},
		{"render", "image_registry: docker.io/own\nimage_registry_auth: {username: a, password: secret}", `configs."registry-1.docker.io".auth`},
	} {
		p.Write("inventory/group_vars/all.yml", "kube_bootstrap: true\ncalico_chart: missing\n"+c.variables)
		out, _ := p.Command("runner", append([]string{c.command}, labtest.PlaybookArgs()...)...).CombinedOutput()
		assert.Regexp(t, c.want, string(out), c.variables)
	}
}

const restoreOneMember = `task "Restore" {
  etcd_restore {
    src        = "backup.tar.gz"
    members    = { cp1 = "https://192.0.2.1:2380" }
    time       = "2030-01-01T00:00:00Z"
    bin_dir    = bin_dir
    config_dir = kube_config_dir
  }
}`

// Such an image has etcdctl, which answers "snapshot restore --help" with the help of "snapshot".
func TestRestoreWhereTheImageHasNoToolForIt(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	folderCluster(p, "[kube_control_plane]\ncp1\n", "")
	backup := etcd.Backup{Description: etcd.Description{KubernetesVersion: "v1.34.1"}, Keys: map[string][]byte{}}
	for _, name := range []string{"ca.crt", "sa.pub", "sa.key"} {
		backup.Keys[etcd.PKI+name] = []byte(name)
		p.Write("roots/cp1/etc/pki/"+name, name)
	}
	page := make([]byte, 512)
	sum := sha256.Sum256(page)
	snapshot := append(page, sum[:]...)
	require.NoError(t, backup.Write(p.Path("backup.tar.gz"), io.NewSectionReader(bytes.NewReader(snapshot), 0, int64(len(snapshot)))))
	const pod = "spec: {containers: [{image: %q, command: [%q]}]}"
	authority := p.Path("roots/cp1/etc/pki/ca.crt")
	p.Write("roots/cp1/etc/manifests/kube-apiserver.yaml", fmt.Sprintf(pod, "api:v1.34.1", "--client-ca-file="+authority))
	p.Write("roots/cp1/etc/manifests/etcd.yaml", fmt.Sprintf(pod, "etcd:3.6.4-0", "--data-dir="+p.Path("roots/cp1")))
	program := func(name, script string) {
		p.Write("roots/cp1/bin/"+name, "#!/bin/sh\n"+script)
		p.Must("chmod", "+x", "roots/cp1/bin/"+name)
	}
	program("ctr", `case $* in *" etcdctl "*--help) echo "COMMANDS: save" ;; *) exit 1 ;; esac`)
	program("etcdutl", "exit 127")
	assert.Contains(t, p.Try(withParts(p, restoreOneMember)...).Output, "Put etcdutl of that version in")
	program("etcdutl", `echo "$*" >"$0.called"`)
	p.Run(withParts(p, restoreOneMember)...)
	assert.Contains(t, p.Read("roots/cp1/bin/etcdutl.called"), "--initial-cluster=cp1=https://192.0.2.1:2380")
}

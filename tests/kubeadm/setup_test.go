package kubeadm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

func tarGzipOf(t *testing.T, files map[string]string) string {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, zipped.Close())
	return out.String()
}

// serveWithSums serves files by their paths, each with a .sha256 file beside it. It answers as a proxy too.
func serveWithSums(t *testing.T, files map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, wantsSum := strings.CutSuffix(r.URL.Path, ".sha256")
		text, found := files[name]
		if wantsSum {
			text = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
		}
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(text))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// withParts writes a playbook that runs only these steps, and returns the arguments that run it.
func withParts(p *labtest.Project, steps ...string) []string {
	p.Write("parts.hcl", "play \"Parts\" {\nhosts = \"k8s_cluster\"\n"+strings.Join(steps, "\n")+"\n}\n")
	return []string{"-i", "inventory", "parts.hcl"}
}

func TestProgramsAreDownloadedAndChecked(t *testing.T) {
	t.Parallel()
	url := serveWithSums(t, map[string]string{
		"/k8s/kubeadm": "the kubeadm", "/k8s/kubelet": "the kubelet", "/k8s/kubectl": "the kubectl",
		"/cni.tgz": tarGzipOf(t, map[string]string{"./bridge": "the bridge", "./loopback": "the loopback"}),
	})
	p := labtest.NewProject(t)
	folderCluster(p, "[kube_control_plane]\ncp1\n[kube_node]\nw1\n", fmt.Sprintf(`{kube_binaries_dir: null, kube_download_url: %s/k8s,
		cni_download_url: %[1]s/cni.tgz, cni_version: 0.0.1, kube_cni_bin_dir: "{{ root }}/cni"}`, url))
	args := withParts(p, `role "kubeadm/system/binaries" {}`, `role "kubeadm/system/cni-plugins" {}`)
	zeros := strings.Repeat("0", 64)

	assert.Equal(t, 2, p.Try(append(args, "-e", "{kube_checksums: {kubelet: '"+zeros+"'}}")...).Code)
	assert.NoFileExists(t, p.Path("roots/cp1/bin/kubelet"))
	assert.Equal(t, 2, p.Try(append(args, "-e", "cni_binary_checksum=sha256:"+zeros)...).Code)
	assert.NoFileExists(t, p.Path("roots/cp1/cni/bridge"))

	p.Run(args...)
	assert.Equal(t, "the kubectl", p.Read("roots/cp1/bin/kubectl"))
	assert.Equal(t, "the kubelet", p.Read("roots/w1/bin/kubelet"))
	assert.NoFileExists(t, p.Path("roots/w1/bin/kubectl"))
	info, err := os.Stat(p.Path("roots/w1/cni/bridge"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o755, info.Mode().Perm())

	// Nothing but the proxy knows this name.
	p.Run(append(args, "-e", "bin_dir="+p.Path("proxied"), "-l", "w1", "-e",
		"kube_download_url=http://programs.invalid/k8s http_proxy="+url)...)
	assert.Equal(t, "the kubeadm", p.Read("proxied/kubeadm"))
}

func TestOnlyOneRunChangesACluster(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	folderCluster(p, "[kube_control_plane]\ncp1 ip=192.0.2.1\n", "")
	// The second run is started by the first, while that has the lock.
	args := withParts(p, `role "kubeadm/cluster/lock" {}`, `task "Another run" {
		when = defined(nested)
		shell { cmd = "cd ${quote(playbook_dir)}; runner -i inventory parts.hcl >second.log 2>&1; echo exit $? >>second.log" }
	}`)
	p.Run(append(args, "-e", "nested=yes")...)
	assert.Regexp(t, `(?s)Another run is changing this cluster.*exit 2`, p.Read("second.log"))
	p.Run(args...) // The first has left its file behind, as one that was killed would.
}

func TestUnfitHostsStopTheWholeRun(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	folderCluster(p, "[kube_control_plane]\ncp1 ansible_os_family=Debian\n[kube_node]\nw1 ansible_os_family=RedHat ansible_distribution=Rocky\n",
		"{ip: 192.0.2.1, kube_prepare_system: true}")
	p.Write("rocky/getenforce", "#!/bin/sh\necho Enforcing\n")
	p.Write("rocky/systemctl", "#!/bin/sh\n")
	p.Must("chmod", "+x", "rocky/getenforce", "rocky/systemctl")
	p.Must("mkdir", "cp1", "w1")
	p.Must("cp", "rocky/getenforce", "rocky/systemctl", "w1")
	shell := strings.TrimSpace(p.Must("sh", "-c", "command -v sh"))
	p.Must("ln", "-s", shell, "cp1/sh")
	p.Must("ln", "-s", shell, "w1/sh")
	args := withParts(p, `role "kubeadm/cluster/survey" {}`,
		`role "kubeadm/check-hosts" { environment = { PATH = "${playbook_dir}/${inventory_hostname}" } }`,
		"task \"Go on\" {\n debug { msg = \"went on\" }\n}")

	r := p.Try(args...)
	assert.Equal(t, 2, r.Code)
	assert.Regexp(t, `w1: Rocky has no package named containerd.*w1: firewalld is running.*w1: SELinux is enforcing`, r.Output)
	assert.NotRegexp(t, `cp1: |went on`, r.Output)

	// sudo's PATH lacks bin_dir on the Red Hat family.
	p.Write("roots/w1/bin/containerd", "")
	p.Must("chmod", "+x", "roots/w1/bin/containerd")
	assert.NotContains(t, p.Try(args...).Output, "has no package named containerd")
	require.NoError(t, os.Remove(p.Path("roots/w1/bin/containerd")))
	assert.Contains(t, p.Run(append(args, "-e",
		"{kube_packages: [containerd.io], kube_ignore_host_checks: [firewalld, selinux]}")...).Output, "went on")
}

func TestTimerRenewsOnlyCertificatesThatExpire(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	folderCluster(p, "[kube_control_plane]\ncp1 ip=192.0.2.1\n", "auto_renew_certificates: true")
	files := renderedFiles(p.Offline("render", labtest.PlaybookArgs()...))
	script := files[p.Path("inventory")+"/../roots/cp1/bin/k8s-certs-renew.sh"]
	require.NotEmpty(t, script)
	p.Write("roots/cp1/state/.keep", "")
	p.Write("roots/cp1/bin/systemd-analyze", "#!/bin/sh\necho \"    Next elapse: $(date -u -d \"+$DAYS days\" '+%a %F %T UTC')\"\n")
	p.Write("roots/cp1/bin/ctr", "#!/bin/sh\ncase $* in *'tasks list'*) echo id-etcd ;; *==etcd) echo old id-etcd ;; *kill*) echo \"$*\" >>killed ;; esac\n")
	// The real kubeadm says when they expire. Renewing would also rewrite this machine's kubeconfigs, if it had any.
	p.Write("roots/cp1/bin/kubeadm", fmt.Sprintf("#!/bin/sh\n[ $2 != renew ] || set -- certs renew apiserver \"$4\" \"$5\"\nexec %s \"$@\" --kubeconfig none\n",
		strings.TrimSpace(p.Must("sh", "-c", "command -v kubeadm"))))
	p.Must("chmod", "-R", "+x", "roots/cp1/bin")
	p.Write("certs.yaml", fmt.Sprintf(`apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.1}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
certificateValidityPeriod: 720h
certificatesDir: %q`, p.Path("roots/cp1/etc/pki")))
	p.Must("kubeadm", "init", "phase", "certs", "all", "--config", "certs.yaml")
	before := p.Read("roots/cp1/etc/pki/apiserver.crt")

	p.Must("env", "DAYS=20", "sh", "-c", script)
	assert.Equal(t, before, p.Read("roots/cp1/etc/pki/apiserver.crt"))
	assert.Empty(t, p.Read("killed"))
	p.Must("env", "DAYS=25", "sh", "-c", script)
	assert.True(t, labtest.Certificate(t,
		p.Read("roots/cp1/etc/pki/apiserver.crt")).NotAfter.After(labtest.Certificate(t, before).NotAfter.AddDate(0, 6, 0)))
	assert.Equal(t, "-n k8s.io tasks kill id-etcd\n", p.Read("killed"))
}

// renderedFiles takes the hosts' files out of what render prints.
func renderedFiles(rendered string) map[string]string {
	files, name := map[string]string{}, ""
	for line := range strings.Lines(rendered) {
		if path, found := strings.CutPrefix(line, `# ==> "`); found {
			name = strings.TrimSuffix(path, "\"\n")
		} else if text, found := strings.CutPrefix(line, "# "); found {
			files[name] += text
		}
	}
	return files
}

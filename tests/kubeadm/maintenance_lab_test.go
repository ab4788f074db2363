package kubeadm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// standIns are what would need a kubelet or containerd. They hand all else to the real programs, with the host's own folders.
// Each is written to a host's bin folder, after a few lines that set root, log and kubectl.
var standIns = map[string]string{
	"kubectl": `exec $KUBECTL "$@"`,
	"kubelet": `echo Kubernetes $VERSION`,
	"ctr": `[ "$3" != images ] || exec cat "$root/images"
while [ "$1" != registry.example/etcd:3 ]; do shift; done; shift 2; exec "$@"`,
	"systemctl": `[ "$*" != "stop kubelet" ] || exit 0
[ "$*" = "restart kubelet" ] || exit 1
log restart-kubelet
now=$(date -u -d "@$(($(date +%s) + 60))" +%FT%TZ)
for try in $(seq 300); do kubectl patch node $name --subresource status --type merge -p "status: {
  nodeInfo: {kubeletVersion: $("$root/bin/kubelet" | cut -d' ' -f2)},
  conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '$now'}]}" >/dev/null 2>&1 && exit; sleep 1; done
exit 1`,
	"kubeadm": `case $* in
  version*) echo $VERSION ;;
  "config images list"*) exec $KUBEADM "$@" ;;
  "config images pull"*) [ ! -e "$root/break-pull" ]; $KUBEADM config images list --config "$5" | tee "$root/images" ;;
  "upgrade apply phase preflight"*) $KUBEADM config validate --config "$7"; [ ! -e "$root/break-preflight" ] ;;
  "init phase certs apiserver"*) exec $KUBEADM "$@" ;;
  "init phase upload-config"*) log upload; exec $KUBEADM "$@" --kubeconfig "$root/etc/admin.conf" ;;
  "certs renew all")
    log renew
    [ ! -e "$root/../break-renew" ] || exit 0
    find "$root/etc/pki" -type f ! -name '*ca.*' ! -name 'sa.*' -delete
    rm "$root/etc/admin.conf"
    $KUBEADM init phase certs all --config "$root/kubeadm.yaml"
    $KUBEADM init phase kubeconfig admin --config "$root/kubeadm.yaml" --kubeconfig-dir "$root/etc" ;;
  upgrade*)
    $KUBEADM config validate --config "$root/etc/runner-upgrade.yaml"
    log "$2$(kubectl get node $name -o 'go-template={{if .spec.unschedulable}}-cordoned{{end}}')"
    [ ! -e "$root/break-upgrade" ]
    [ $2 != apply ] ||
      $KUBEADM init phase upload-config kubeadm --config "$root/etc/runner-kubeadm.yaml" --kubeconfig "$root/etc/admin.conf"
    [ ! -p "$root/pause" ] || { cat "$root/pause"; rm "$root/pause"; log "$2-ended"; }
    [ ! -e "$root/etc/admin.conf" ] || sed -i "s/kube-apiserver:v[0-9.]*/kube-apiserver:$VERSION/" "$root/etc/manifests/kube-apiserver.yaml" ;;
  reset*) log reset; rm -f "$root"/etc/*.conf "$root"/etc/manifests/* ;;
  *) exit 1 ;;
esac`,
}

const standInStart = `#!/bin/sh -e
root=${0%%/bin/*} VERSION=%s KUBEADM=%s KUBECTL=%s
name=${root##*/}
log() { echo "$name $1" >>"$root/../log"; }
kubectl() { $KUBECTL --kubeconfig "$root/../../admin.conf" "$@"; }
`

// kubeadm accepts no address on loopback as a host's own. Nothing connects to this one.
const keysConfig = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.1}
nodeRegistration: {name: HOST, criSocket: "unix:///none"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.33.4
encryptionAlgorithm: ECDSA-P256
certificatesDir: PKI
controlPlaneEndpoint: 127.0.0.2:API_PORT
etcd: {local: {serverCertSANs: [ADDRESS], peerCertSANs: [ADDRESS]}}
`

const etcdPod = `metadata: {name: etcd-HOST}
spec:
  containers:
    - image: registry.example/etcd:3
      command: [etcd, --name=HOST, --data-dir=ROOT/data, "--initial-cluster=MEMBERS",
        "--listen-client-urls=CLIENT_URL", "--advertise-client-urls=CLIENT_URL", "--listen-peer-urls=PEER_URL", "--initial-advertise-peer-urls=PEER_URL",
        --cert-file=PKI/etcd/server.crt, --key-file=PKI/etcd/server.key, --trusted-ca-file=PKI/etcd/ca.crt, --client-cert-auth=true,
        --peer-cert-file=PKI/etcd/peer.crt, --peer-key-file=PKI/etcd/peer.key, --peer-trusted-ca-file=PKI/etcd/ca.crt, --peer-client-cert-auth=true]
`

// One API server, that of node1, answers for all hosts, since each would take seconds to start.
const apiServerPod = `metadata: {name: kube-apiserver}
spec:
  containers:
    - image: registry.example/kube-apiserver:v1.33.4
      command: [kube-apiserver, --advertise-address=127.0.0.2, --bind-address=127.0.0.2, --secure-port=API_PORT, "--etcd-servers=CLIENT_URL",
        --etcd-cafile=PKI/etcd/ca.crt, --etcd-certfile=PKI/apiserver-etcd-client.crt, --etcd-keyfile=PKI/apiserver-etcd-client.key,
        --client-ca-file=PKI/ca.crt, --tls-cert-file=PKI/apiserver.crt, --tls-private-key-file=PKI/apiserver.key,
        --service-account-key-file=PKI/sa.pub, --service-account-signing-key-file=PKI/sa.key, "--service-account-issuer=https://kubernetes",
        --encryption-provider-config=ROOT/encryption.yaml, --endpoint-reconciler-type=none, --service-cluster-ip-range=127.200.0.0/16,
        --watch-cache=false, --enable-priority-and-fairness=false, --shutdown-watch-termination-grace-period=1s]
`

const encryptionConfig = `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources: [{resources: [secrets], providers: [{secretbox: {keys: [{name: key, secret: Y2FuYXJ5Y2FuYXJ5Y2FuYXJ5Y2FuYXJ5Y2FuYXJ5MTI=}]}}]}]
`

const maintainedSettings = `{kube_bootstrap: true, kube_prepare_system: false, ansible_become: false, ip: 192.0.2.1, kube_wait_timeout: 3m,
  kube_binaries_dir: "{{ inventory_dir }}/bin", bin_dir: "{{ root }}/bin", kube_config_dir: "{{ root }}/etc", runner_state_dir: "{{ root }}/state",
  loadbalancer_apiserver_localhost: false, kubeadm_config: {KubeletConfiguration: {runtimeRequestTimeout: 10m}},
  kubelet_flags_file: "{{ root }}/flags", kubeconfig: admin.conf, kube_control_plane_endpoint: "127.0.0.2:%[1]d", kube_apiserver_port: %[1]d}`

// maintained is a cluster at 1.33.4: node1 to node3 are the control plane, with a member of etcd each, and node4 and node5 work.
type maintained struct {
	*labtest.Project
	apiPort int
}

func freePort(t *testing.T) int {
	port, err := lab.FreePort()
	require.NoError(t, err)
	return port
}

func writeStandIns(p *labtest.Project, dir, version string) {
	kubeadm, errKubeadm := lab.Tool("kubeadm")
	kubectl, errKubectl := lab.Tool("kubectl")
	require.NoError(p.T, errors.Join(errKubeadm, errKubectl))
	for name, script := range standIns {
		p.Write(dir+"/"+name, fmt.Sprintf(standInStart, version, kubeadm, kubectl)+script+"\n")
		require.NoError(p.T, os.Chmod(p.Path(dir+"/"+name), 0o755))
	}
}

func startMaintained(t *testing.T) maintained {
	m := maintained{labtest.NewProject(t), freePort(t)}
	m.Fleet(t, 5, nil, "PATH="+lab.Path())
	m.Write("roles.ini", "[kube_control_plane]\nnode[1:3]\n[kube_node]\nnode[4:5]\n")
	m.Write("group_vars/all.yml", fmt.Sprintf(maintainedSettings, m.apiPort))
	writeStandIns(m.Project, "bin", "v1.34.3")
	var peers, members, running []string
	for n := 1; n <= 3; n++ {
		peers = append(peers, fmt.Sprintf("https://%s:%d", lab.Address(n), freePort(t)))
		members = append(members, fmt.Sprintf("node%d=%s", n, peers[n-1]))
	}
	nodes := ""
	for n := 1; n <= 5; n++ {
		host := fmt.Sprint("node", n)
		root := "roots/" + host
		writeStandIns(m.Project, root+"/bin", "v1.33.4")
		m.Write(root+"/etc/kubelet.conf", fmt.Sprintf("clusters:\n- cluster:\n    server: https://127.0.0.2:%d\n", m.apiPort))
		m.Write(root+"/flags", `KUBELET_KUBEADM_ARGS="--hostname-override=`+host+` --own=flag"`)
		nodes += fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {nodeInfo: {kubeletVersion: v1.33.4}, "+
			"conditions: [{type: Ready, status: 'True'}]}}\n", host)
		if n <= 3 {
			m.writeControlPlane(root, strings.NewReplacer("HOST", host, "ROOT", m.Path(root), "PKI", m.Path(root+"/etc/pki"),
				"ADDRESS", lab.Address(n), "API_PORT", fmt.Sprint(m.apiPort), "MEMBERS", strings.Join(members, ","),
				"PEER_URL", peers[n-1], "CLIENT_URL", fmt.Sprintf("https://%s:%d", lab.Address(n), freePort(t))))
			running = append(running, m.Path(root+"/etc/manifests/etcd.yaml"))
		}
	}
	t.Cleanup(lab.RunStaticPods(m.Dir, append(running, m.Path("roots/node1/etc/manifests/kube-apiserver.yaml"))...))
	m.Write("admin.conf", m.Read("roots/node1/etc/admin.conf"))
	m.Write("await.hcl", "play \"Await\" {\n  hosts = \"node1\"\n  role \"kubeadm/cluster/await\" {}\n}\n")
	m.play(0, "await.hcl")
	m.Write("nodes.yaml", nodes)
	m.kubectl("create", "-f", "nodes.yaml", "--validate=false")
	m.Write("stored.yaml", strings.Replace(m.Read("roots/node1/kubeadm.yaml"), "certificatesDir: "+m.Path("roots/node1/etc/pki"),
		"networking: {serviceSubnet: 10.233.0.0/18}", 1))
	m.Must("kubeadm", "init", "phase", "upload-config", "all", "--config", "stored.yaml", "--kubeconfig", "admin.conf")
	return m
}

// writeControlPlane has the real kubeadm make the host's keys, from node1's authorities.
func (m maintained) writeControlPlane(root string, fill *strings.Replacer) {
	for _, name := range etcd.Authorities() {
		if text := m.Read("roots/node1/etc/pki/" + name); text != "" {
			m.Write(filepath.Join(root, "etc/pki", name), text)
		}
	}
	m.Write(root+"/kubeadm.yaml", fill.Replace(keysConfig))
	m.Must("kubeadm", "init", "phase", "certs", "all", "--config", root+"/kubeadm.yaml")
	m.Must("kubeadm", "init", "phase", "kubeconfig", "admin", "--config", root+"/kubeadm.yaml", "--kubeconfig-dir", root+"/etc")
	m.Write(root+"/encryption.yaml", encryptionConfig)
	m.Write(root+"/etc/manifests/etcd.yaml", fill.Replace(etcdPod))
	m.Write(root+"/etc/manifests/kube-apiserver.yaml", fill.Replace(apiServerPod))
}

func (m maintained) kubectl(args ...string) string {
	return m.Must("kubectl", append([]string{"--kubeconfig", "admin.conf"}, args...)...)
}

func withInventory(args ...string) []string { return append(args, "-i", "hosts", "-i", "roles.ini") }

// play wants an exit code, and returns the run with what the stand-ins and hooks logged meanwhile.
func (m maintained) play(code int, args ...string) (r labtest.RunResult, log string) {
	m.Write("roots/log", "")
	r = m.Try(withInventory(args...)...)
	require.Equal(m.T, code, r.Code, r.Output)
	require.NotRegexp(m.T, "PRIVATE KEY|Y2FuYXJ5", r.Output)
	return r, strings.ReplaceAll(strings.TrimSpace(m.Read("roots/log")), "\n", ", ")
}

// refused wants a run to end with a message, having changed nothing.
func (m maintained) refused(code int, message string, args ...string) {
	r, log := m.play(code, args...)
	require.Contains(m.T, r.Output, message)
	require.Zero(m.T, r.Changed, r.Output)
	require.Empty(m.T, log)
}

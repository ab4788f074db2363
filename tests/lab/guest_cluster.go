package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// GuestLogin holds the variables with which runner logs in to the guests.
func GuestLogin() string {
	return "ansible_host: 127.0.0.1\nansible_user: root\nansible_timeout: 90\nansible_ssh_private_key_file: " + GuestFile("key") +
		"\nansible_ssh_common_args: -o StrictHostKeyChecking=accept-new\n"
}

// Software emulation is slow: nothing may give up, or be restarted, because an answer was late.
// The API server gets the CPU first, has cheap keys, and serves only the controllers that tests need.
const guestCluster = `
kube_bootstrap: true
kube_cni_bin_dir: /usr/lib/cni
kube_binaries_dir: %s
kube_version: %s
etcd_image_tag: %s-0
kubeadm_config:
  InitConfiguration: &node
    nodeRegistration: {imagePullPolicy: Never, ignorePreflightErrors: [NumCPU]}
    timeouts: {controlPlaneComponentHealthCheck: 20m, kubernetesAPICall: 5m, kubeletHealthCheck: 10m}
  JoinConfiguration: *node
  UpgradeConfiguration:
    timeouts: {upgradeManifests: 15m, kubernetesAPICall: 5m, etcdAPICall: 5m}
    # kubeadm gives a pod 15 seconds to run.
    apply: &slow {ignorePreflightErrors: [CreateJob]}
    node: *slow
  ClusterConfiguration:
    encryptionAlgorithm: ECDSA-P256
    etcd: {local: {extraArgs: [{name: heartbeat-interval, value: "500"}, {name: election-timeout, value: "5000"}]}}
    # The watch cache would keep asking conda-forge's etcd for progress reports that it is too old to give.
    apiServer:
      extraArgs:
        - {name: watch-cache, value: "false"}
        - {name: enable-priority-and-fairness, value: "false"}
        - {name: feature-gates, value: "{{ 'AllAlpha' if '1.33.' in kube_version else 'SizeBasedListCostEstimate' }}=false"}
    controllerManager:
      extraArgs:
        - &alone {name: leader-elect, value: "false"}
        - {name: node-monitor-grace-period, value: 1h}
        - name: controllers
          value: "bootstrapsigner,csrapproving,csrsigning,serviceaccount,serviceaccount-token,root-ca-cert-publisher,nodelifecycle,nodeipam,\
            deployment,replicaset,daemonset,statefulset,job,disruption,endpoint,endpointslice,namespace,garbagecollector"
    scheduler: {extraArgs: [*alone]}
  KubeletConfiguration: {resolvConf: /etc/pods-resolv.conf, runtimeRequestTimeout: 10m, nodeLeaseDurationSeconds: 240}
kubeadm_patches:
  - {target: etcd, type: json, patch: &unprobed [
      {op: remove, path: /spec/containers/0/livenessProbe}, {op: remove, path: /spec/containers/0/startupProbe}]}
  - {target: kube-apiserver, type: json, patch: *unprobed}
  - {target: kube-controller-manager, type: json, patch: *unprobed}
  - {target: kube-scheduler, type: json, patch: *unprobed}
  - {target: kube-apiserver, patch: {spec: {containers: [{name: kube-apiserver, readinessProbe: &patient {periodSeconds: 15, failureThreshold: 20}}]}}}
  - {target: kube-scheduler, patch: {spec: {containers: [{name: kube-scheduler, readinessProbe: *patient}]}}}
  - {target: kube-controller-manager, type: json, patch: &modest [{op: remove, path: /spec/containers/0/resources}]}
  - {target: kube-scheduler, type: json, patch: *modest}
  # conda-forge's etcd is too old for the path that kubeadm probes.
  - {target: etcd, patch: {spec: {containers: [{name: etcd, readinessProbe: {<<: *patient, httpGet: {path: /health}}}]}}}
  - target: corednsdeployment
    patch: {spec: {replicas: 1, template: {spec: {containers: [{name: coredns, livenessProbe: null, readinessProbe: {timeoutSeconds: 15}}]}}}}
  # conda-forge's CoreDNS is too old for kubeadm's Corefile.
  - {target: corednsdeployment, patch: {spec: {template: {spec: {volumes: [{name: config-volume, configMap: null, hostPath: {path: /etc/lab-dns}}]}}}}}
`

// GuestCluster returns the variables with which the kubeadm role makes a cluster of guests, and links its programs into binDir.
func GuestCluster(binDir string) (string, error) {
	for _, name := range []string{"kubeadm", "kubelet", "kubectl", "etcd"} {
		program, err := Tool(name)
		if err := errors.Join(err, os.MkdirAll(binDir, 0o755), os.Symlink(program, filepath.Join(binDir, name))); err != nil {
			return "", err
		}
	}
	kubeadm, errKubeadm := exec.Command(filepath.Join(binDir, "kubeadm"), "version", "-o", "short").Output()
	etcd, errEtcd := exec.Command(filepath.Join(binDir, "etcd"), "--version").Output()
	if err := errors.Join(errKubeadm, errEtcd); err != nil {
		return "", err
	}
	return fmt.Sprintf(guestCluster, binDir, strings.TrimSpace(string(kubeadm)), strings.Fields(string(etcd))[2]), nil
}

// PrepareHost is a script that makes a guest fit to run Kubernetes under emulation.
// Each switch of tasks costs the emulator its caches, so tasks get long turns and late timers, which new ones inherit.
// Pods come first for the CPU, since an API server that starts too slowly gives up.
// CoreDNS does not start without a name server to forward to, so the pods' resolv.conf names the other guest.
const PrepareHost = `set -e
echo KUBELET_EXTRA_ARGS=--housekeeping-interval=5m >/etc/default/kubelet
(cd /sys/kernel/debug/sched; echo 30000000 >min_granularity_ns; echo 100000000 >latency_ns; echo NO_WAKEUP_PREEMPTION >features)
for thread in /proc/[0-9]*/task/*; do echo 10000000 >/proc/${thread##*/}/timerslack_ns || true; done 2>/dev/null
systemctl set-property system.slice CPUWeight=20
systemctl set-property user.slice CPUWeight=10
echo 'nameserver 192.0.2.2' >/etc/pods-resolv.conf
mkdir -p /etc/cni/net.d /etc/lab-dns
printf '.:53 {\nready :8181\nkubernetes cluster.local in-addr.arpa\n}\n' >/etc/lab-dns/Corefile
`

// PrepareNode also gives the guest a bridge as its pod network, and a route to the other guest's.
const PrepareNode = PrepareHost + `own=$(ip -o address | sed -n 's|.* 192\.0\.2\.\([12]\)/24 .*|\1|p') other=$((3 - own))
printf '[Route]\nDestination=10.233.6%s.0/24\nGateway=192.0.2.%s\n' $((3 + other)) $other >>/etc/systemd/network/20-node$own.network
ip route replace 10.233.6$((3 + other)).0/24 via 192.0.2.$other
echo '{"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "bridge", "isDefaultGateway": true, "ipMasq": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.233.6'$((3 + own))'.0/24"}}]}' >/etc/cni/net.d/lab.conflist`

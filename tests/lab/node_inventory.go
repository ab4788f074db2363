package lab

import (
	"fmt"
	"path/filepath"
	"strings"
)

// nodeVariables holds only what nodes cannot do without, so that tests run with the settings that a user gets by default.
const nodeVariables = `ansible_user: root
ansible_ssh_private_key_file: %q
ansible_ssh_common_args: -o UserKnownHostsFile=%s
kube_bootstrap: true
# Nothing can be downloaded.
kube_binaries_dir: %q
# A user namespace can neither read the kernel's log nor change its global settings.
kubelet_feature_gates: [KubeletInUserNamespace=true]
kubeadm_config:
  KubeProxyConfiguration: {conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}}
  # The disk is the machine's, however full, and an image that is collected cannot be pulled again.
  KubeletConfiguration: {imageGCHighThresholdPercent: 100, evictionHard: {nodefs.available: 1%%, imagefs.available: 1%%}}
`

// NodeVariables returns YAML for the group "all". The programs follow kube_version. It writes the key and known_hosts into home's .ssh.
func NodeVariables(home string) (string, error) {
	key := filepath.Join(home, ".ssh", "id_ed25519")
	knownHosts := filepath.Join(home, ".ssh", "known_hosts")
	if err := writeLogin(NodeFile(""), key, knownHosts); err != nil {
		return "", err
	}
	etcd, err := etcdSetting()
	if err != nil {
		return "", err
	}
	programs := KubernetesDir("{{ kube_version | default('" + CurrentKubernetes + "') }}")
	return fmt.Sprintf(nodeVariables, key, knownHosts, programs) + etcd, nil
}

// NodeHosts returns INI for the two groups of a cluster. A node may be in both.
func NodeHosts(controlPlanes, workers []*Node) string {
	return hostGroup("kube_control_plane", controlPlanes) + hostGroup("kube_node", workers)
}

func hostGroup(name string, nodes []*Node) string {
	var ini strings.Builder
	fmt.Fprintf(&ini, "[%s]\n", name)
	for _, node := range nodes {
		fmt.Fprintf(&ini, "%s ansible_host=%s\n", node.Name, node.Address)
	}
	return ini.String()
}

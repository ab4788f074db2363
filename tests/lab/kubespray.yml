# What Kubespray must be told on the lab's nodes, with -e. The lab adds mirror_url, mirror_checksums, etcd_version and the login.
ansible_python_interpreter: /usr/bin/python3

# All files come from the mirror, and all images are on the nodes.
download_container: false
kubeadm_download_url: "{{ mirror_url }}/kubeadm-{{ kube_version }}"
kubectl_download_url: "{{ mirror_url }}/kubectl-{{ kube_version }}"
kubelet_download_url: "{{ mirror_url }}/kubelet-{{ kube_version }}"
runc_download_url: "{{ mirror_url }}/runc"
cni_download_url: "{{ mirror_url }}/cni.tar.gz"
containerd_download_url: "{{ mirror_url }}/containerd.tar.gz"
crictl_download_url: "{{ mirror_url }}/crictl.tar.gz"
etcd_download_url: "{{ mirror_url }}/etcd.tar.gz"
nerdctl_download_url: "{{ mirror_url }}/nerdctl.tar.gz"
runc_binary_checksum: "{{ mirror_checksums['runc'] }}"
cni_binary_checksum: "{{ mirror_checksums['cni.tar.gz'] }}"
containerd_archive_checksum: "{{ mirror_checksums['containerd.tar.gz'] }}"
crictl_binary_checksum: "{{ mirror_checksums['crictl.tar.gz'] }}"
etcd_binary_checksum: "{{ mirror_checksums['etcd.tar.gz'] }}"
nerdctl_archive_checksum: "{{ mirror_checksums['nerdctl.tar.gz'] }}"
containerd_version: 1.6.20
# The template for containerd 1 reads engine and root, which the default lacks.
containerd_runc_runtime:
  name: runc
  type: io.containerd.runc.v2
  engine: ""
  root: ""
  base_runtime_spec: cri-base.json
  options: {SystemdCgroup: "true", BinaryName: /usr/local/bin/runc}

# The upgrade starts at Kubernetes 1.33, which Kubespray's tables no longer have.
kubeadm_checksums:
  amd64: {1.34.3: "{{ mirror_checksums['kubeadm-1.34.3'] }}", 1.33.4: "{{ mirror_checksums['kubeadm-1.33.4'] }}"}
kubectl_checksums:
  amd64: {1.34.3: "{{ mirror_checksums['kubectl-1.34.3'] }}", 1.33.4: "{{ mirror_checksums['kubectl-1.33.4'] }}"}
kubelet_checksums:
  amd64: {1.34.3: "{{ mirror_checksums['kubelet-1.34.3'] }}", 1.33.4: "{{ mirror_checksums['kubelet-1.33.4'] }}"}
pod_infra_version: 3.10.1
coredns_version: 1.12.1
crictl_version: 1.34.0
crio_version: 1.34.0
scheduler_plugins_version: "0"
snapshot_controller_image_tag: v7.0.2

# The nodes bring their own pod network, and the lab has no images for these.
kube_network_plugin: cni
kube_proxy_mode: iptables
enable_nodelocaldns: false
enable_dns_autoscaler: false
resolvconf_mode: none
loadbalancer_apiserver_localhost: false

# A user namespace can neither read the kernel's log nor change its global settings, nor raise a limit.
kubeadm_ignore_preflight_errors: [all]
kubelet_feature_gates: [KubeletInUserNamespace=true]
kubelet_protect_kernel_defaults: false
sysctl_ignore_unknown_keys: true
sysctl_minimum_values: {}
kube_proxy_conntrack_max_per_core: 0
kube_proxy_conntrack_tcp_close_wait_timeout: 0s
kube_proxy_conntrack_tcp_established_timeout: 0s
containerd_disable_apparmor: true
containerd_limit_open_file_num: 4096
containerd_base_runtime_spec_rlimit_nofile: 1024

# The disk is the machine's, however full, and an image that is collected cannot be pulled again.
kubelet_config_extra_args:
  imageGCHighThresholdPercent: 100
  evictionHard: {nodefs.available: 1%, imagefs.available: 1%}

# What upgrade-cluster.hcl, remove-node.hcl and reset.hcl do to a node.

# TCP has sent its third request by then.
variable "runner_connect_timeout" {
  description = "A host that accepts no SSH connection in this time counts as dead. By default, only the control plane gets less than --timeout."
  type        = string
  default     = contains(group_names, "kube_control_plane") ? "3.5s" : null
}

variable "drain_nodes" {
  description = "Move a node's pods away before it is upgraded or removed. A cluster's only node is never drained for an upgrade."
  type        = bool
  default     = true
}

variable "drain_timeout" {
  description = "How long that may take."
  type        = string
  default     = kube_wait_timeout
}

variable "drain_grace_period" {
  description = "Seconds for each pod to stop; by default its own."
  type        = number
  default     = null
}

variable "drain_pod_selector" {
  description = "Move only the pods with these labels."
  type        = string
  default     = null
}

variable "kube_reset_network" {
  description = "When a host is reset, remove the pod network's configuration and interfaces, and the rules of kube-proxy and the pod network."
  type        = bool
  default     = kube_prepare_system
}

variable "kubelet_flags_file" {
  description = "Where kubeadm keeps the kubelet's flags."
  type        = string
  default     = "/var/lib/kubelet/kubeadm-flags.env"
}

locals {
  api_host_config_dir   = try(hostvars[_api_host].kube_config_dir, "/etc/kubernetes")
  api_host_manifest_dir = try(hostvars[_api_host].kube_manifest_dir, "${local.api_host_config_dir}/manifests")

  # A process's name has at most 15 characters.
  control_plane_programs = ["kube-scheduler", "kube-controller", "kube-apiserver", "etcd"]

  # The manifests wait here during a restore. The modules that read them know this name.
  stopped_pods = "${kube_config_dir}/runner-stopped"
  renewing     = "${local.state_dir}/kubeadm-renewing-v1"

  # Empty files, as the other markers are; internal/kube/kubeadm says what they mean. A finished host has none.
  upgrade_markers = "${local.state_dir}/kubeadm-upgrade-v1"

  upgrade_file     = "${kube_config_dir}/runner-upgrade.yaml"
  own_kubelet_conf = "${kube_config_dir}/runner-own-kubelet.conf"

  # The new programs wait here for their host's turn. It is in bin_dir, since programs may not run from elsewhere.
  fetched_dir = "${bin_dir}/.runner-upgrade"

  # A command goes on when runner is killed, so it leaves its process id where the next run can wait for it.
  upgrade_command = "${local.state_dir}/kubeadm-upgrade-v1.pid"
}

# Replaces the kubelet and its flags. With its restart, the host has changed.

locals {
  running_kubelet = try([for node in kubeadm_nodes.resources : node.status.nodeInfo.kubeletVersion if node.metadata.name == local.node_name][0], "")
}

# Flags that somebody else has added stay, until the inventory's own change.
task "Write the kubelet's flags" {
  kubeadm_kubelet_flags {
    path      = kubelet_flags_file
    flags     = [for arg in local.kubelet_args : "--${arg.name}=${arg.value}"]
    exclusive = contains(try(kubeadm_compared.drift, []), "kubelet flags")
    version   = local.version
  }
}

task "Install the other programs" {
  loop = difference(local.binaries, ["kubeadm"])
  copy {
    src        = "${local.fetched_dir}/${item}"
    remote_src = true
    dest       = "${bin_dir}/${item}"
    mode       = "0755"
  }
}

role "kubeadm/balancer" { when = local.balanced }
role "kubeadm/configure/record" {}

# A kubelet of another version may replace all static pods, some seconds after it has started. So the control plane is ended first:
# whatever is healthy afterwards is what the new kubelet has started, and stays.
task "Restart the kubelet" {
  environment = { PID_FILE = local.upgrade_command, MARKER = "${local.upgrade_markers}/changing" }
  script {
    src = "static-pods.sh"
    args = concat(
      ["restart", bin_dir, kube_config_dir],
      local.is_control_plane && local.running_kubelet != local.version ? local.control_plane_programs : [],
    )
  }
  register = "kubeadm_restart"
}

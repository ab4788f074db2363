# Replaces the kubelet and its flags, and waits until the new one has reported the node ready.

locals {
  old_flags  = regexall("--[^\\s\"]+", base64decode(kubeadm_flags.content))
  new_flags  = [for arg in local.kubelet_args : "--${arg.name}=${arg.value}"]
  flag_names = [for arg in local.kubelet_args : "--${arg.name}"]

  # Flags that somebody else has added stay, until the inventory's own change. Those of kubeadm always do.
  kubeadms_flags = ["--container-runtime-endpoint", "--hostname-override", "--pod-infra-container-image", "--register-with-taints"]
  kept_flags = [for flag in local.old_flags : flag if(
    !contains(local.flag_names, split("=", flag)[0]) && (!contains(kubeadm_drift, "kubelet flags") || contains(local.kubeadms_flags, split("=", flag)[0]))
  )]

  # The node's times are by the host's own clock, so a report from before the restart is told from one after it.
  reported = try([for condition in kubeadm_upgraded_node.resources[0].status.conditions : condition if condition.type == "Ready"][0], null)
  is_back = try(
    local.reported.status == "True" && tonumber(regex_replace(local.reported.lastHeartbeatTime, "\\D", "")) >= tonumber(kubeadm_restart.stdout_lines[-1]) &&
    regex_replace(kubeadm_upgraded_node.resources[0].status.nodeInfo.kubeletVersion, "[-+].*", "") == local.version, false,
  )
}

role "kubeadm/binaries" { vars = { _binaries = difference(local.binaries, ["kubeadm"]) } }

task "Read the kubelet's flags" {
  slurp { src = kubelet_flags_file }
  register = "kubeadm_flags"
}

task "Write the kubelet's flags" {
  when = sort(concat(local.kept_flags, local.new_flags)) != sort(local.old_flags)
  copy {
    content = "KUBELET_KUBEADM_ARGS=\"${join(" ", concat(local.kept_flags, local.new_flags))}\"\n"
    dest    = kubelet_flags_file
  }
}

task "Restart the kubelet" {
  shell { cmd = "${local.upgrade_shell} systemctl restart kubelet; date -u +%Y%m%d%H%M%S" }
  register = "kubeadm_restart"
}

block "Until the node is ready" {
  when = !ansible_check_mode

  task "Wait for the node" {
    delegate_to = kubeadm_cluster.control_host
    kube_info {
      kind = "Node"
      name = local.node_name
    }
    register = "kubeadm_upgraded_node"
    until    = local.is_back
    delay    = 2
    retries  = ceil(seconds(kube_wait_timeout) / 2)
  }

  rescue {
    task "Say what to do" {
      fail { msg = "The kubelet of ${inventory_hostname} has not reported ${local.version} and a ready node within ${kube_wait_timeout}. See journalctl -u kubelet there, mend the cause, and run this again." }
    }
  }
}

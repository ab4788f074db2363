# Removes what kubeadm reset leaves behind.

locals {
  recorded_files = [for name in keys(coalesce(local.record, {})) : name if startswith(name, "${kube_config_dir}/") || strcontains(name, "/k8s-certs-renew")]
}

role "kubeadm/configure/recall" {}

task "Stop renewing certificates" {
  when = contains(local.recorded_files, local.renewal_timer)
  shell {
    cmd     = "systemctl disable --now k8s-certs-renew.timer"
    removes = local.renewal_timer
  }
}

task "Clean the network" {
  when = kube_reset_network
  script {
    src  = "clean-network.sh"
    args = concat([bin_dir, "/etc/cni/net.d"], kube_vip_enabled && defined(kube_vip_address) ? [kube_vip_address] : [])
  }
}

task "Remove the role's files" {
  loop = concat(local.recorded_files, [
    "${kube_manifest_dir}/kube-vip.yml", dirname(local.balancer_config), local.config_file, local.patches_dir, local.stopped_pods,
    local.upgrade_markers, local.upgrade_file, local.fetched_dir, local.own_kubelet_conf,
    local.renewing, local.record_file, local.new_pki, local.given_pki,
  ])
  file {
    path  = item
    state = "absent"
  }
}

task "Remove the copies of etcd that kubeadm's upgrades have left" {
  file {
    path  = "${kube_config_dir}/tmp"
    state = "absent"
  }
}

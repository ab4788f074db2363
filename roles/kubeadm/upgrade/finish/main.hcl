# Rolls out what runs on all nodes, once they are ready for it.

block "The cluster" {
  when = inventory_hostname == kubeadm_upgrade.leader

  task "Give kube-proxy its new settings" {
    when = kubeadm_upgrade.proxy && !local.without_proxy && !contains(kubeadm_init_phases_skip, "addon/kube-proxy")
    shell {
      cmd = <<-SH
        set -e
        ${local.set_path}
        kubeadm init phase addon kube-proxy --config ${quote(local.config_file)}
        kubectl --kubeconfig ${quote("${kube_config_dir}/admin.conf")} -n kube-system rollout restart daemonset kube-proxy
      SH
    }
  }

  # On a worker that has no balancer, kube-proxy would reach nothing.
  role "kubeadm/balancer/proxy" { when = local.proxy_is_balanced || length(kubeadm_upgrade.other_workers) == 0 }

  task "Say that kube-proxy has to wait" {
    when = local.proxy_bypasses && length(kubeadm_upgrade.other_workers) > 0
    warn { msg = "kube-proxy goes through the local balancers only after a run with all workers. This one lacks ${join(", ", kubeadm_upgrade.other_workers)}." }
  }

  role "kubeadm/network" {
    when = local.plugin != null
    vars = { _network_update = true }
  }

  role "kubeadm/cluster/kubeconfig" { when = kubeconfig_localhost }
}

task "Note that the upgrade is finished" {
  loop = ["proxy", "leading"]
  file {
    path  = "${local.upgrade_markers}/${item}"
    state = "absent"
  }
}

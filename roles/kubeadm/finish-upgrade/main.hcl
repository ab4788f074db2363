# Rolls out what runs on all nodes, once they are ready for it.

block "The cluster" {
  when = inventory_hostname == kubeadm_upgrade.leader

  task "Give kube-proxy its new settings" {
    when = kubeadm_upgrade.proxy && !local.without_proxy && !contains(kubeadm_init_phases_skip, "addon/kube-proxy")
    shell {
      cmd = <<-SH
        set -e
        PATH=${quote(bin_dir)}:$PATH:/usr/local/sbin:/usr/sbin:/sbin
        kubeadm init phase addon kube-proxy --config ${quote(local.config_file)}
        kubectl --kubeconfig ${quote("${kube_config_dir}/admin.conf")} -n kube-system rollout restart daemonset kube-proxy
      SH
    }
  }

  role "kubeadm/balance-proxy" {}

  role "kubeadm/network" {
    when = local.plugin != null
    vars = { _network_update = true }
  }

  role "kubeadm/kubeconfig" { when = kubeconfig_localhost }
}

task "Note that kube-proxy is finished" {
  when = kubeadm_upgrade.proxy
  file {
    path  = "${local.upgrade_markers}/proxy"
    state = "absent"
  }
}

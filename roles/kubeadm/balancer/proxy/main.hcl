# Points kube-proxy at 127.0.0.1, where a worker has its balancer and a control-plane host its API server.

# Asked before the cluster is read again, since kubeadm may just have undone this.
task "Note whether the balancer is wanted" {
  set_fact { kubeadm_balanced = local.balanced && !(ansible_check_mode && length(kubeadm_cluster.running) == 0) }
}

role "kubeadm/cluster/stored" { when = kubeadm_balanced }

task "Point kube-proxy at the balancer" {
  when        = kubeadm_balanced && local.proxy_kubeconfig != "" && !local.proxy_is_balanced
  environment = { KUBECONFIG = "${kube_config_dir}/admin.conf" }
  shell {
    stdin = json({ data = { "kubeconfig.conf" = regex_replace(local.proxy_kubeconfig, local.server_line, local.balanced_server) } })
    cmd   = <<-SH
      ${local.set_path}
      kubectl -n kube-system patch configmap kube-proxy --type merge --patch "$(cat)" &&
        kubectl -n kube-system rollout restart daemonset kube-proxy
    SH
  }
}

# Lets a node outlive any one API server: a worker reaches them all through a proxy of its own, and a control-plane host asks its own.

block "The local balancer" {
  # From 1.33 on, kubeadm itself points a control-plane host's kubelet at that host.
  when = local.balanced && (!local.is_control_plane || version(trimprefix(kube_version, "v"), "1.33", "<"))

  role "kubeadm/balancer/start" {
    when = !local.is_control_plane
    vars = { _if_missing = false }
  }

  task "Point the kubelet at it" {
    replace {
      path    = "${kube_config_dir}/kubelet.conf"
      regexp  = local.server_line
      replace = local.balanced_server
    }
    no_log = true
  }

  # A new host may have been cut off between the two. An upgrade restarts the kubelet by itself.
  task "Restart the kubelet" {
    when = kubeadm_kind != ""
    tags = ["restart-kubelet"]
    service {
      name  = "kubelet"
      state = "restarted"
    }
  }
}

# Lets a node outlive any one API server: a worker reaches them all through a proxy of its own, and a control-plane host asks its own.

block "The local balancer" {
  # From 1.33 on, kubeadm itself points a control-plane host's kubelet at that host.
  when = local.balanced && (!local.is_control_plane || version(trimprefix(kube_version, "v"), "1.33", "<"))

  block "The proxy" {
    when = !local.is_control_plane

    task "Make the balancer's folder" {
      file {
        path  = dirname(local.balancer_config)
        state = "directory"
      }
    }

    task "Write the balancer's configuration" {
      template {
        src  = "nginx.conf.tpl"
        dest = local.balancer_config
        mode = "0644"
      }
    }

    task "Write the balancer's pod" {
      copy {
        content = local.balancer_files[local.balancer_pod]
        dest    = local.balancer_pod
        mode    = "0640"
      }
    }
  }

  task "Wait for the balancer" {
    wait_for {
      port    = kube_apiserver_port
      timeout = kube_wait_timeout
      msg     = "The local balancer did not start. Can this host pull its image? To do without, set loadbalancer_apiserver_localhost: false."
    }
  }

  task "Point the kubelet at it" {
    replace {
      path    = "${kube_config_dir}/kubelet.conf"
      regexp  = local.server_line
      replace = local.balanced_server
    }
    register = "kubeadm_kubelet_conf"
    no_log   = true
  }

  # A host that is still on its way in may have been cut off between the two.
  task "Restart the kubelet" {
    when = kubeadm_kubelet_conf.changed || kubeadm_kind != ""
    tags = ["restart-kubelet"]
    service {
      name  = "kubelet"
      state = "restarted"
    }
  }
}

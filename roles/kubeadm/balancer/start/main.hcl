# Runs a worker's proxy to all API servers. With _if_missing, one that is there is left as it is.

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
    force   = !_if_missing
  }
  register = "kubeadm_balancer_pod"
}

block "Until it listens" {
  task "Wait for the balancer" {
    wait_for {
      port    = kube_apiserver_port
      timeout = kube_wait_timeout
    }
  }

  rescue {
    task "Remove the pod, on which nothing relies yet" {
      when = _if_missing && kubeadm_balancer_pod.changed
      file {
        path  = local.balancer_pod
        state = "absent"
      }
    }

    task "Say what to do" {
      fail { msg = "The local balancer did not start. Can this host pull its image? To do without, set loadbalancer_apiserver_localhost: false." }
    }
  }
}

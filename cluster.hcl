# Creates the cluster or joins new hosts, and applies the add-ons. Every role is off until its switch is on.

play "Nodes" {
  hosts = "k8s_cluster"

  role "kubeadm" {
    when   = kube_bootstrap
    become = true
    tags   = ["kubeadm"]
  }
}

play "Control-plane address" {
  hosts  = "kube_control_plane"
  serial = 1

  role "kube-vip" {
    when   = kube_vip_enabled
    become = true
    tags   = ["kube-vip"]
  }
}

play "Add-ons" {
  hosts = "kube_control_plane[0]"

  role "kubeadm/before-add-ons" {
    when   = kube_bootstrap
    become = true
    tags   = ["kubeadm"]
  }

  role "metallb" {
    when = metallb_enabled
    tags = ["metallb"]
  }

  role "metrics-server" {
    when = metrics_server_enabled
    tags = ["metrics-server", "metrics_server"]
  }

  role "shuffle-service" {
    when = shuffle_service_enabled
    tags = ["shuffle-service"]
  }

  role "kuberay" {
    when = kuberay_enabled
    tags = ["kuberay"]
  }

  role "kosmos" {
    when = kosmos_enabled
    tags = ["kosmos"]
  }

  role "kubeadm/after-add-ons" {
    when   = kube_bootstrap
    become = true
    tags   = ["kubeadm"]
  }
}

# Drains and resets hosts. With _cluster_stays, the rest of the cluster goes on without them.

locals {
  staying = difference(kubeadm_cluster.running, ansible_play_hosts_all)
  unheard = difference(kubeadm_cluster.silent, ansible_play_hosts_all)
}

role "kubeadm/cluster/survey" {}

task "Make sure that no cluster goes on unseen" {
  run_once = true
  assert {
    that     = length(local.staying) > 0 || length(local.unheard) == 0
    fail_msg = "${join(", ", local.unheard)} did not answer and may hold the cluster. Mend that, or take what is lost out of the inventory."
  }
}

# A host that was wiped or set up anew may still be a node, and a member of etcd.
role "kubeadm/leave/forget" { when = _cluster_stays && !kubeadm_host.member && length(kubeadm_host.markers) == 0 && length(local.staying) > 0 }

block "Hosts that leave" {
  when = kubeadm_host.member || length(kubeadm_host.markers) > 0
  vars = { _api_host = local.staying[0] }

  task "Refuse what would harm the cluster" {
    when = _cluster_stays || (local.is_control_plane && length(local.staying) > 0)
    assert {
      that = length(local.staying) > 0 && (!local.is_control_plane || kubeadm_cluster.own_etcd)
      fail_msg = (length(local.staying) == 0 ? "No other control-plane host is a member, so this would remove the last one. To take the whole cluster down, run reset.hcl." :
      "This cluster's etcd is not kubeadm's own, so a control-plane host cannot be removed from here.")
    }
  }

  role "kubeadm/leave/check" { when = local.is_control_plane && length(local.staying) > 0 }

  task "Make the markers' folder" {
    file {
      path  = local.markers
      state = "directory"
    }
  }

  block "Before the reset" {
    when = !contains(kubeadm_host.markers, "leaving")

    phase "pre_clean" {}

    task "Note that its hooks have run" {
      copy {
        content = ""
        dest    = "${local.markers}/leaving"
      }
    }
  }

  block "Drain" {
    when = length(local.staying) > 0

    task "Look for the node" {
      delegate_to = _api_host
      kube_info {
        kind = "Node"
        name = local.node_name
      }
      register = "kubeadm_node"
    }

    role "kubeadm/cluster/drain" { when = kubeadm_host.member && length(kubeadm_node.resources) > 0 && !contains(kubeadm_host.markers, "reset") }
  }

  role "kubeadm/leave/remove-member" { when = local.is_control_plane && length(local.staying) > 0 }

  # A host that never got as far as having kubeadm has nothing to reset.
  task "Run kubeadm reset" {
    when     = !contains(kubeadm_host.markers, "reset")
    throttle = 1
    shell {
      cmd = <<-SH
        ${local.set_path}
        ! command -v kubeadm >/dev/null && ${!kubeadm_host.member} || kubeadm reset --force || exit
        : >${quote("${local.markers}/reset")}
      SH
    }
  }

  role "kubeadm/leave/clean" {}

  task "Delete the node" {
    when        = length(local.staying) > 0
    delegate_to = _api_host
    kube {
      state = "absent"
      kind  = "Node"
      name  = local.node_name
    }
  }

  phase "post_clean" {}

  task "Note that the host has left" {
    file {
      path  = local.markers
      state = "absent"
    }
  }
}

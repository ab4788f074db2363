# Takes dead hosts out of the cluster. It never connects to them, so they are neither drained nor reset, and run no hooks.

locals {
  living = [for result in kubeadm_other_files.results :
    result.item if contains([for file in try(result.files, []) : basename(file.path)], "admin.conf")
  ]
}

task "Look at the control-plane hosts that stay" {
  run_once    = true
  loop        = local.other_control_planes
  delegate_to = item
  find { paths = [local.other_survey_paths[0]] }
  register           = "kubeadm_other_files"
  ignore_unreachable = true
}

task "Make sure that one is a member" {
  assert {
    that     = length(local.living) > 0
    fail_msg = "No other control-plane host is a member and answers. To make a cluster from a backup, run restore-etcd.hcl."
  }
}

block "Through a host that stays" {
  vars = { _api_host = local.living[0] }

  role "kubeadm/leave/check" { when = local.is_control_plane }

  task "Look for the node" {
    delegate_to = _api_host
    kube_info {
      kind = "Node"
      name = local.node_name
    }
    register = "kubeadm_node"
  }

  task "Make sure that the host is dead" {
    assert {
      that     = length(kubeadm_ready_nodes(kubeadm_node.resources)) == 0
      fail_msg = "The node ${local.node_name} is ready, so its pods may still run. If its host is off or wiped, wait a minute. If not, leave out reset_nodes=false."
    }
  }

  role "kubeadm/leave/remove-member" { when = local.is_control_plane && try(kubeadm_staying.etcd, null) != null }

  task "Delete the node" {
    delegate_to = _api_host
    kube {
      state = "absent"
      kind  = "Node"
      name  = local.node_name
    }
  }
}

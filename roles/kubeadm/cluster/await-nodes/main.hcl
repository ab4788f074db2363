# Waits until the nodes of _hosts are ready, if they can be: _has_network says that there is a pod network, and so does any ready node.

locals {
  has_ready_node = anytrue([for condition in flatten([for node in kubeadm_all_nodes.resources : try(node.status.conditions, [])]) :
  condition.type == "Ready" && condition.status == "True"])
}

block "The new nodes" {
  when = kube_wait_ready && !ansible_check_mode

  task "Look for a node that is ready" {
    run_once    = true
    delegate_to = kubeadm_cluster.control_host
    kube_info { kind = "Node" }
    register = "kubeadm_all_nodes"
  }

  task "Wait until the node is ready" {
    when        = _has_network || local.has_ready_node
    loop        = _hosts
    delegate_to = kubeadm_cluster.control_host
    kube_wait {
      kind      = "Node"
      name      = lower(item)
      condition = "Ready"
    }
  }
}

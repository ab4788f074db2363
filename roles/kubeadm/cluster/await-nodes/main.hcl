# Waits until the nodes of _hosts are ready, if they can be: _has_network says that there is a pod network, and so does any ready node.

block "The new nodes" {
  when = kube_wait_ready && !ansible_check_mode

  task "Look for a node that is ready" {
    run_once    = true
    delegate_to = kubeadm_cluster.control_host
    kube_info { kind = "Node" }
    register = "kubeadm_all_nodes"
  }

  task "Wait until the node is ready" {
    when        = _has_network || length(kubeadm_ready_nodes(kubeadm_all_nodes.resources)) > 0
    loop        = _hosts
    delegate_to = kubeadm_cluster.control_host
    kube_wait {
      kind      = "Node"
      name      = lower(item)
      condition = "Ready"
    }
  }
}

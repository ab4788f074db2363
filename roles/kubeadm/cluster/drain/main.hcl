# Cordons the host's node and moves its pods away, through the host _api_host.

task "Drain the node" {
  when        = drain_nodes
  delegate_to = _api_host
  kube_drain {
    name                 = local.node_name
    delete_emptydir_data = true
    force                = true
    timeout              = drain_timeout
    grace_period         = drain_grace_period
    pod_selector         = drain_pod_selector
  }
}

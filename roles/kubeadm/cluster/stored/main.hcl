# Reads the configuration that the cluster has stored, for local.live.

# The API's client would keep trying for half a minute.
task "Ask whether the endpoint has died with its host" {
  when        = try(_api_may_be_down, false) && length(kubeadm_cluster.silent) > 0
  run_once    = true
  delegate_to = _api_host
  vars        = { _api_host = kubeadm_cluster.control_host }
  kubeadm_info {
    config_dir   = local.api_host_config_dir
    manifest_dir = local.api_host_manifest_dir
  }
  register = "kubeadm_survivor"
}

task "Read the cluster's configuration" {
  when        = !local.endpoint_is_dead
  run_once    = true
  delegate_to = kubeadm_cluster.control_host
  loop        = ["kubeadm-config", "kubelet-config", "kube-proxy"]
  kube_info {
    kind      = "ConfigMap"
    name      = item
    namespace = "kube-system"
  }
  loop_control = { break_when = !defined(kubeadm_stored.resources) }
  register     = "kubeadm_stored"
  failed_when  = kubeadm_stored.failed && !try(_api_may_be_down, false)
}

# Reads the configuration that the cluster has stored, for local.live.

task "Read the cluster's configuration" {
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

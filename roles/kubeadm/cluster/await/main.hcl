# Waits until the host's API server, controller manager and scheduler work, and every member of etcd is healthy.

task "Wait until the control plane is healthy" {
  when = !ansible_check_mode
  kubeadm_info {
    wait         = kube_wait_timeout
    config_dir   = kube_config_dir
    manifest_dir = kube_manifest_dir
  }
}

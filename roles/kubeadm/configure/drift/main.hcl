# Works out where a host differs from the inventory, as kubeadm_compared. It changes nothing.

task "Compare the host with the inventory" {
  kubeadm_drift {
    digests      = local.digests
    digests_file = local.record_file
    files        = concat(keys(local.files), keys(local.balancer_files), local.is_control_plane && kube_encrypt_secret_data ? [local.encryption_file] : [])
    wanted       = { for kind in local.kinds : kind => local.documents[kind] }
    stored       = local.live
    take_over    = contains(kube_take_over, "kubeadm")
  }
  register = "kubeadm_compared"
}

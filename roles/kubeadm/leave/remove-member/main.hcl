# Takes the host out of etcd, through _api_host. kubeadm reset would only warn if it could not. etcd lets go of one member at a time.

task "Remove the member of etcd" {
  delegate_to = _api_host
  throttle    = 1
  etcd_member {
    name         = local.node_name
    addresses    = compact([try(ip, ""), try(ip6, "")])
    state        = "absent"
    timeout      = kube_wait_timeout
    config_dir   = local.api_host_config_dir
    manifest_dir = local.api_host_manifest_dir
  }
}

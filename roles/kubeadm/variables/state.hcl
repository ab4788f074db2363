# What the settings come to on one host, what it is known to run with, and what the cluster has stored.

locals {
  api_server_files = merge(local.audit_files, local.oidc_files)

  # Each file's content, by its path.
  files = merge(
    kube_prepare_system ? merge(local.containerd_files, local.kubelet_files) : {},
    local.is_control_plane ? merge(local.api_server_files, local.renewal_files) : {},
    { for name, content in local.patch_files : "${local.patches_dir}/${name}" => content },
  )

  # The settings that are no file, by names such as ClusterConfiguration.apiServer. Versions and the endpoint are not rolled out as settings.
  kinds = concat(["KubeletConfiguration"], local.is_control_plane ? ["ClusterConfiguration", "KubeProxyConfiguration"] : [])
  fields = merge([for kind in local.kinds : { for key, value in local.documents[kind] :
    "${kind}.${key}" => value if !contains(["apiVersion", "kind", "kubernetesVersion", "controlPlaneEndpoint"], key)
  }]...)

  # The record has a digest of each file and setting. Its name carries the format's version.
  record_file = "${local.state_dir}/kubeadm-settings-v1.json"
  record      = try(jsondecode(base64decode(kubeadm_record.content)), null)
  digests = merge(
    { for path, content in merge(local.files, local.balancer_files) : path => sha256(content) },
    { for name, value in local.fields : name => sha256(json(value)) },
    { "kubelet flags" = sha256(json(local.kubelet_args)) },
  )

  # kubeadm/cluster/stored reads these. A new cluster has none.
  config_maps = { for result in try(kubeadm_stored.results, []) : result.item => try(result.resources[0].data, {}) }
  live = prune({
    ClusterConfiguration   = try(yamldecode(local.config_maps["kubeadm-config"].ClusterConfiguration), null)
    KubeletConfiguration   = try(yamldecode(local.config_maps["kubelet-config"].kubelet), null)
    KubeProxyConfiguration = try(yamldecode(local.config_maps["kube-proxy"]["config.conf"]), null)
  })

  cluster_version  = try(local.live.ClusterConfiguration.kubernetesVersion, local.version)
  endpoint_is_dead = try(kubeadm_survivor.exists && !kubeadm_survivor.server_answers, false)
  stored_error = (local.endpoint_is_dead ? "its endpoint, ${kubeadm_survivor.server}, does not answer." :
  try([for result in kubeadm_stored.results : result.msg if !defined(result.resources)][0], null))

  proxy_bypasses = local.balanced && local.proxy_kubeconfig != "" && !local.proxy_is_balanced
}

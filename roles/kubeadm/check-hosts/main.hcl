# Stops the run, before its first change, if a host could not be a working node: a new one or, with _upgrading, one that is to change.

locals {
  is_new_host   = kubeadm_kind != "" && !contains(kubeadm_host.markers, "joined")
  kubelet_wants = deepmerge(local.kubelet_configuration, local.kubelet_patch)

  ignored_preflight_errors = concat(
    kubeadm_ignore_preflight_errors,
    try(kubeadm_config.InitConfiguration.nodeRegistration.ignorePreflightErrors, []),
    try(kubeadm_config.JoinConfiguration.nodeRegistration.ignorePreflightErrors, []),
    try(kubeadm_config.UpgradeConfiguration.apply.ignorePreflightErrors, []),
  )

  # Only a host that gets its packages from this run is asked for its facts.
  new_system = !local.is_new_host || !kube_prepare_system ? {} : {
    family              = ansible_os_family
    distribution        = ansible_distribution
    packages            = kube_packages
    ignored_host_checks = kube_ignore_host_checks
    network_plugin      = local.plugin
    can_get_cni_plugins = local.cni_archive != null || cni_download_url != null
  }

  unfit = kubeadm_unfit(merge(local.new_system, {
    found                    = kubeadm_system.stdout_lines
    is_new                   = local.is_new_host
    prepares_system          = kube_prepare_system
    bin_dir                  = bin_dir
    version                  = local.version
    cluster_version          = local.cluster_version
    ignored_preflight_errors = local.ignored_preflight_errors
    fail_cgroup_v1           = bool(try(local.kubelet_wants.failCgroupV1, true))
    swap_behavior            = try(local.kubelet_wants.memorySwap.swapBehavior, "")
  }))
}

block "A host that is to change" {
  when = local.is_new_host || try(_upgrading, false)

  role "kubeadm/system/look" {}

  task "Judge the system" {
    set_fact { kubeadm_unfit_reasons = [for reason in local.unfit : "${inventory_hostname}: ${reason}"] }
  }
}

task "Refuse hosts that are not ready for Kubernetes" {
  run_once = true
  vars     = { _reasons = flatten([for name in ansible_play_hosts : try(hostvars[name].kubeadm_unfit_reasons, [])]) }
  assert {
    that     = length(_reasons) == 0
    fail_msg = join("\n", _reasons)
  }
}

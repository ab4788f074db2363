# Works out where a member differs from the inventory, as kubeadm_drift, and which of that must not be rolled out. It changes nothing.

locals {
  wanted_files = merge(local.files, local.balancer_files)
  edited = [for seen in kubeadm_checksums.results : seen.item if(
    seen.item == local.encryption_file ? !seen.stat.exists : try(seen.stat.checksum, "") != local.digests[seen.item]
  )]

  # A host that an earlier release or another tool set up has no record, so the cluster's own configuration has to tell.
  outdated = local.record == null ? local.unlike_live : [
    for name in union(keys(local.record), keys(local.digests)) : name if lookup(local.record, name, "") != lookup(local.digests, name, "")
  ]

  proxy_bypasses = local.is_control_plane && local.balanced && local.proxy_kubeconfig != "" && !local.proxy_is_balanced

  stored = try(local.live.ClusterConfiguration, {})
  wanted = local.cluster_configuration
  fixed = {
    "kube_pods_subnet"       = [try(local.stored.networking.podSubnet, null), local.wanted.networking.podSubnet]
    "kube_service_addresses" = [try(local.stored.networking.serviceSubnet, null), local.wanted.networking.serviceSubnet]
    "dns_domain"             = [try(local.stored.networking.dnsDomain, null), local.wanted.networking.dnsDomain]
    "etcd's kind"            = [try(keys(local.stored.etcd)[0], null), keys(local.wanted.etcd)[0]]
    "certificatesDir"        = [try(local.stored.certificatesDir, null), try(local.wanted.certificatesDir, "/etc/kubernetes/pki")]
  }

  # Flags that the inventory never named, such as Kubespray's own, must not vanish in the first roll-out.
  foreign_flags = local.record != null || contains(kube_take_over, "kubeadm") ? [] : flatten([for name, lists in local.component_lists :
    [for flag in difference(try(local.stored[name].extraArgs[*].name, []), lists.extraArgs[*].name) : "${name} --${flag}"]
  ])
  encrypts = [for configuration in [local.stored, local.wanted] : contains(try(configuration.apiServer.extraArgs[*].name, []), "encryption-provider-config")]
}

# cluster.hcl must still be able to mend kube-vip while the API is out of reach.
role "kubeadm/stored" { vars = { _api_may_be_down = true } }
role "kubeadm/recall" {}

task "Say that the cluster did not answer" {
  run_once = true
  when     = !defined(kubeadm_stored.results[0].resources)
  warn { msg = "The cluster's own configuration could not be compared with the inventory: ${kubeadm_stored.results[0].msg}" }
}

task "Look at the files" {
  loop = concat(keys(local.wanted_files), local.is_control_plane && kube_encrypt_secret_data ? [local.encryption_file] : [])
  stat {
    path               = item
    checksum_algorithm = "sha256"
  }
  register = "kubeadm_checksums"
}

task "Sum up the differences" {
  set_fact {
    kubeadm_drift = sort(distinct(concat(local.edited, local.outdated, local.proxy_bypasses ? ["kube-proxy's server"] : [])))
    kubeadm_drift_obstacles = !local.is_control_plane ? [] : concat(
      [for name, pair in local.fixed : "${name} is ${pair[0]} in the cluster, and cannot become ${pair[1]}." if pair[0] != null && pair[0] != pair[1]],
      local.encrypts[0] && !local.encrypts[1] ? ["The cluster encrypts its Secrets, and could not read them without kube_encrypt_secret_data."] : [],
      length(local.foreign_flags) == 0 ? [] : [format(
        "The cluster has flags that the inventory lacks: %s. Add them to it, or drop them with kube_take_over: [kubeadm].",
        join(", ", local.foreign_flags),
      )],
    )
  }
}

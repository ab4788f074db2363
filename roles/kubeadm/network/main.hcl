# Gives a cluster that has no pod network the one that kube_network_plugin names. With _network_update, it also rolls out changed settings.

locals {
  network_manifests = local.plugin == "custom_cni" ? custom_cni_manifests : []

  network_record = try(kubeadm_network.resources[0].data, {})
  network_digest = sha256(json([local.release.version, local.release.values, [for path in local.network_manifests : filesha256(path)]]))
  network_name   = local.plugin == "custom_cni" ? trimspace("custom_cni ${custom_cni_chart_release_name}") : local.plugin
  record_name    = { name = "runner-network-v1", namespace = kube_record_namespace }
  is_ours        = try(local.network_record.plugin, "") == local.network_name

  other_networks = kubeadm_network_signs(
    try(local.network_record.plugin, ""), kubeadm_daemon_sets.resources, kubeadm_nodes.resources, kubeadm_operators.resources,
    kubeadm_cni_files.files[*].path,
  )

  # A record without settings is of an installation that was cut off.
  applies = !local.is_ours ? length(local.other_networks) == 0 : !defined(local.network_record.settings) || try(_network_update, false)
}

task "Look for the network's record" {
  kube_info {
    kind      = "ConfigMap"
    name      = local.record_name.name
    namespace = kube_record_namespace
  }
  register = "kubeadm_network"
}

block "Another network" {
  when = !local.is_ours

  task "Look for a network's pods" {
    kube_info {
      kind        = "DaemonSet"
      api_version = "apps/v1"
    }
    register = "kubeadm_daemon_sets"
    no_log   = true # a pod's environment may hold secrets
  }

  task "Look for a network's operator" {
    kube_info {
      kind           = "Deployment"
      api_version    = "apps/v1"
      field_selector = "metadata.name=tigera-operator"
    }
    register = "kubeadm_operators"
  }

  task "Look for a network's configuration" {
    find {
      paths    = [local.cni_conf_dir]
      patterns = ["*.conf", "*.conflist", "*.json"]
    }
    register = "kubeadm_cni_files"
  }

  task "Look for ready nodes" {
    kube_info { kind = "Node" }
    register = "kubeadm_nodes"
  }

  task "Leave it alone" {
    when = length(local.other_networks) > 0 && (local.installing || !strcontains(join(" ", local.other_networks), local.plugin))
    warn { msg = "The cluster has a pod network (${local.other_networks[0]}), so ${local.plugin} is not installed. If that is right, set kube_network_plugin: none." }
  }
}

task "Report other settings of the network" {
  when = local.is_ours && !local.applies && local.network_record.settings != local.network_digest
  warn { msg = "${local.plugin} does not run with the inventory's settings. upgrade-cluster.hcl rolls them out." }
}

block "The network" {
  when = local.plugin != null && local.applies

  task "Note that the network is begun" {
    kube {
      manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = local.record_name, data = { plugin = local.network_name } }
      prune    = false
    }
  }

  task "Apply the network's manifests" {
    loop = local.network_manifests
    kube {
      src   = item
      prune = false
    }
  }

  # A role that is skipped keeps its release, where a skipped task's would be an orphan.
  role "kubeadm/network-chart" { when = local.release.name != "" }

  task "Wait for the node to be ready" {
    when = kube_wait_ready
    kube_wait {
      kind      = "Node"
      name      = local.node_name
      condition = "Ready"
    }
  }

  task "Note the network's settings" {
    kube {
      manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = local.record_name, data = { settings = local.network_digest } }
      prune    = false
    }
  }
}

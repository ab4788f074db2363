# Installs Kosmos v0.5 on the control cluster, and joins members to it. As upstream's do, its ClusterRoles allow everything.

block "Ranges that overlap" {
  when = length(local.linked) > 1

  task "Read the ranges that kubeadm was given" {
    loop = local.linked
    kube_info {
      api_version = "v1"
      kind        = "ConfigMap"
      namespace   = "kube-system"
      name        = "kubeadm-config"
      kubeconfig  = item.value.reach.kubeconfig
      context     = item.value.reach.context
    }
    register = "kosmos_kubeadm_configs"
  }

  task "Read the ranges that Kosmos has found" {
    kube_info {
      api_version = "kosmos.io/v1alpha1"
      kind        = "Cluster"
    }
    register = "kosmos_joined"
  }

  task "Stop if clusters could not reach each other" {
    when = length(local.overlaps) > 0
    fail {
      msg = join("\n", concat(local.overlaps, [
        "Kosmos makes no route between ranges that overlap. Give each of these clusters a global_cidrs_map, from its own ranges",
        "to ones that no cluster uses, as {10.244.0.0/16: 10.201.0.0/16}; or set enable_link: false on the member.",
      ]))
    }
  }
}

# With a wrong cni, Kosmos's pods become ready but link nothing. A run that does not wait may be ahead of the network.
block "Each cluster's pod network" {
  when = kube_wait_ready

  task "Look for what Kosmos reads the pod ranges from" {
    loop = local.range_sources
    kube_info {
      api_version    = item.value.api_version
      kind           = item.value.kind
      field_selector = item.value.field_selector
      kubeconfig     = local.linked[item.key].reach.kubeconfig
      context        = local.linked[item.key].reach.context
    }
    register = "kosmos_range_sources"
  }

  task "Stop if a cluster has another pod network" {
    when = length(local.other_networks) > 0
    fail {
      msg = join("\n", concat(local.other_networks, [
        "Set cni to calico, flannel or cilium, whichever the cluster has: in kosmos_clusters, or in kosmos_control_cluster.",
        "Kosmos can link no other network. For such a member, set enable_link: false.",
      ]))
    }
  }
}

# Whatever the network, Kosmos lets a cluster go only when it has listed Calico's pools there. Without that kind, it tries for ever.
block "Clusters without Calico" {
  task "Look for Calico's kind of pool" {
    loop = { for name, cluster in local.linked : name => cluster.reach if cluster.cni != "calico" }
    kube_info {
      api_version = local.pool_kind.apiVersion
      kind        = local.pool_kind.kind
      name        = local.pool_kind.metadata.name
      kubeconfig  = item.value.kubeconfig
      context     = item.value.context
    }
    register = "kosmos_pool_kinds"
  }

  task "Define that kind" {
    loop = { for result in try(kosmos_pool_kinds.results, []) : result.item.key => result.item.value if length(result.resources) == 0 }
    k8s {
      definition = local.pool_kind
      kubeconfig = item.value.kubeconfig
      context    = item.value.context
    }
  }
}

# Members come first, so uninstalling clears them last: while its Cluster exists, the operator writes to a member again.
task "Prepare the members" {
  loop = kosmos_clusters
  kube {
    template   = "member.yaml.tpl"
    kubeconfig = item.value.kubeconfig
    context    = item.value.context
  }
  register = "kosmos_members"
}

task "Install" {
  kube {
    template = "control.yaml.tpl"
    wait     = kube_wait_ready
  }
  register = "kosmos_install"
}

task "Join the clusters" {
  kube {
    template = "clusters.yaml.tpl"
    wait     = false
  }
  register = "kosmos_join"
}

block "Wait for what the operator starts" {
  when = kube_wait_ready

  task "Wait until the operator reaches each cluster" {
    loop = local.link_workloads
    kube_wait {
      api_version = "apps/v1"
      kind        = item.kind
      namespace   = "kosmos-system"
      name        = item.name
      fields      = { "spec.template.spec.containers.0.image" = "${local.repository}/${item.name}:${kosmos_image_version}" }
      kubeconfig  = item.kubeconfig
      context     = item.context
    }
  }

  task "Wait for its pods" {
    loop = local.link_workloads
    kube_wait {
      api_version = "apps/v1"
      kind        = item.kind
      namespace   = "kosmos-system"
      name        = item.name
      kubeconfig  = item.kubeconfig
      context     = item.context
    }
  }
}

locals {
  # reach is how this machine gets to a cluster. For the control cluster that is the play's own way.
  linked = { for name, cluster in local.clusters : name => merge(cluster, {
    reach = { kubeconfig = try(kosmos_clusters[name].kubeconfig, null), context = cluster.context }
  }) if cluster.enable_link }

  calico_pools = { api_version = "crd.projectcalico.org/v1", kind = "IPPool", field_selector = null }
  network_configs = {
    flannel = { api_version = "v1", kind = "ConfigMap", field_selector = "metadata.name=kube-flannel-cfg" }
    cilium  = { api_version = "v1", kind = "ConfigMap", field_selector = "metadata.name=cilium-config" }
  }

  # Kosmos takes any other name for Calico. A control cluster that is linked to nothing needs no ranges, and may have any network.
  range_sources = { for name, cluster in local.linked : name => try(local.network_configs[cluster.cni], local.calico_pools)
    if length(local.linked) > 1 || cluster.cni == "calico"
  }

  other_networks = [for result in try(kosmos_range_sources.results, []) :
    "The cni of ${result.item.key} is ${local.linked[result.item.key].cni}, but Kosmos would find no such network there."
    if length(result.resources) == 0
  ]

  pool_kind = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "ippools.crd.projectcalico.org" }
    spec = {
      group = "crd.projectcalico.org"
      scope = "Cluster"
      names = { kind = "IPPool", plural = "ippools" }
      versions = [{
        name    = "v1"
        served  = true
        storage = true
        schema  = { openAPIV3Schema = { type = "object", x-kubernetes-preserve-unknown-fields = true } }
      }]
    }
  }

  # The elector is left out: one of its two pods waits for a second node.
  link_workloads = flatten([for cluster in local.linked : [
    merge(cluster.reach, { kind = "Deployment", name = "clusterlink-controller-manager" }),
    merge(cluster.reach, { kind = "DaemonSet", name = "clusterlink-agent" }),
  ]])

  # Each linked cluster's pod and service ranges: as Kosmos has found them, or until then as kubeadm was told.
  ranges = { for name, config in { for result in kosmos_kubeadm_configs.results : result.item.key => result.resources } : name => [
    for range in flatten([for status, setting in { podCIDRs = "podSubnet", serviceCIDRs = "serviceSubnet" } : try(
      [for joined in kosmos_joined.resources : joined if joined.metadata.name == name][0].status.clusterLinkStatus[status],
      compact(split(",", yamldecode(config[0].data.ClusterConfiguration).networking[setting])),
      []
    )]) : trimspace(range) if contains(["all", strcontains(range, ":") ? "ipv6" : "ipv4"], local.linked[name].ip_family)
  ] }

  # Other clusters see a range under its global name. With p2p, the map holds each node's range instead.
  global_ranges = { for name, ranges in local.ranges : name => flatten([for range in ranges : coalescelist([
    for own, global in local.linked[name].global_cidrs_map : global
    if own == range || local.linked[name].network_type == "p2p" && ipoverlap(own, range)
  ], [range])]) }

  overlaps = distinct(flatten([for name, ranges in local.global_ranges : [for range in ranges : [for other in keys(local.ranges) : [
    for taken in distinct(concat(local.ranges[other], local.global_ranges[other])) :
    "${range} of ${name} overlaps ${taken} of ${other}." if other != name && ipoverlap(range, taken)
  ]]]]))
}

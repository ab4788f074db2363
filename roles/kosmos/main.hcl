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

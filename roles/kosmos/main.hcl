# Installs Kosmos v0.5 on the control cluster, and joins members to it. As upstream's do, its ClusterRoles allow everything.

block "Ranges that overlap" {
  when = length(_kosmos_linked) > 1

  task "Read the ranges that kubeadm was given" {
    loop = _kosmos_linked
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
    when = length(_kosmos_overlaps) > 0
    fail {
      msg = join("\n", concat(_kosmos_overlaps, [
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
    loop = _kosmos_link_workloads
    kube_wait {
      api_version = "apps/v1"
      kind        = item.kind
      namespace   = "kosmos-system"
      name        = item.name
      fields      = { "spec.template.spec.containers.0.image" = "${_kosmos_repository}/${item.name}:${kosmos_image_version}" }
      kubeconfig  = item.kubeconfig
      context     = item.context
    }
  }

  task "Wait for its pods" {
    loop = _kosmos_link_workloads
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

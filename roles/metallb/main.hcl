# Installs MetalLB v0.16 (native, without FRR) and its pools and advertisements, from Kubespray's variables.

block "Configuration from before 0.13" {
  when = !defined(metallb_config.address_pools)

  task "Look for the old ConfigMap" {
    kube_info {
      api_version = "v1"
      kind        = "ConfigMap"
      namespace   = metallb_namespace
      name        = "config"
    }
    register = "metallb_old_config"
  }

  task "Stop if it is the only copy of the pools" {
    when = length(metallb_old_config.resources) > 0
    fail { msg = "The ConfigMap ${metallb_namespace}/config holds the pools of a MetalLB before 0.13, which this version does not read. Put them in metallb_config.address_pools." }
  }
}

# The webhook judges each pool against the others as they are, so it would refuse every run, with --prune too.
block "Addresses that move between pools" {
  when = defined(metallb_config.address_pools)

  task "Read the pools" {
    kube_info {
      api_version = "metallb.io/v1beta1"
      kind        = "IPAddressPool"
      namespace   = metallb_namespace
    }
    register = "metallb_live_pools"
  }

  task "Stop if another pool still has them" {
    when = length(local.moves) > 0
    fail { msg = "${join(" ", local.moves)} MetalLB refuses pools that overlap, even for a moment. First run with the addresses in neither pool, and with --prune if the old pool goes. Its Services may get other addresses." }
  }
}

block "Nodes that can announce" {
  when = metallb_speaker_enabled

  task "Read the nodes" {
    kube_info {
      api_version = "v1"
      kind        = "Node"
    }
    register = "metallb_nodes"
  }

  task "Warn if there is none" {
    when = length(metallb_nodes.resources) > 0 && !anytrue([
      for node in local.speaker_nodes : metallb_speaker_ignore_exclude_lb || !defined(node.metadata.labels[local.exclusion_label])
    ])
    warn {
      msg = join(" ", [
        "No node can announce MetalLB's addresses, so Services will get addresses that nobody can reach.",
        length(local.speaker_nodes) == 0 ? "No node fits the speaker's nodeselector and tolerations." :
        "Each node with a speaker has the label ${local.exclusion_label}. Remove it, or set metallb_speaker_ignore_exclude_lb: true.",
      ])
    }
  }
}

task "Install" {
  kube { template = "install.yaml.tpl" }
  register = "metallb_install"
}

task "Wait for the controller" {
  when = kube_wait_ready
  kube_wait {
    api_version = "apps/v1"
    kind        = "Deployment"
    namespace   = metallb_namespace
    name        = "controller"
  }
}

block "Address pools" {
  when = defined(metallb_config.address_pools)

  task "Apply the pools" {
    kube { template = "pools.yaml.tpl" }
    register = "metallb_pools"
  }
}

block "Layer 2" {
  when = defined(metallb_config.layer2)

  task "Apply layer2" {
    kube { template = "layer2.yaml.tpl" }
    register = "metallb_layer2"
  }
}

block "Layer 3" {
  when = defined(metallb_config.layer3)

  task "Apply layer3" {
    kube { template = "layer3.yaml.tpl" }
    register = "metallb_layer3"
  }
}

task "Delete the old ConfigMap" {
  when = try(length(metallb_config.address_pools), 0) > 0
  kube {
    state       = "absent"
    api_version = "v1"
    kind        = "ConfigMap"
    namespace   = metallb_namespace
    name        = "config"
  }
}

# The webhook lets much through that makes MetalLB set aside its whole configuration, such as an unknown community.
block "MetalLB's verdict" {
  when = kube_wait_ready && !ansible_check_mode

  task "Wait for the speakers" {
    when = metallb_speaker_enabled
    kube_wait {
      api_version = "apps/v1"
      kind        = "DaemonSet"
      namespace   = metallb_namespace
      name        = "speaker"
    }
  }

  task "Read what it makes of its configuration" {
    kube_info {
      api_version = "metallb.io/v1beta1"
      kind        = "ConfigurationState"
      namespace   = metallb_namespace
    }
    register      = "metallb_states"
    until         = !contains([for state in try(metallb_states.resources, []) : try(state.status.result, "")], "Invalid")
    retries       = 10
    delay         = min(2, seconds(kube_wait_timeout) / 10)
    ignore_errors = true
  }

  task "Stop if it refuses it" {
    when = metallb_states.failed
    fail { msg = "MetalLB does not use its configuration: ${coalesce(join("; ", local.complaints), metallb_states.msg)}" }
  }
}

locals {
  moves = flatten([for pool in metallb_live_pools.resources : [for pair in product(pool.spec.addresses, local.ranges) :
    "${pair[1].text} is wanted in the pool ${pair[1].pool}, but the cluster's pool ${pool.metadata.name} has ${pair[0]}."
    if pair[1].pool != pool.metadata.name && try(ipoverlap(pair[0], pair[1].text), false)
  ]])

  complaints = distinct(compact([for state in try(metallb_states.resources, []) : try(state.status.errorSummary, "")]))

  exclusion_label = "node.kubernetes.io/exclude-from-external-load-balancers"

  # The nodes that get a speaker. Kubernetes' own taints come and go with a node's health, so they do not count.
  speaker_nodes = [for node in metallb_nodes.resources : node if alltrue(concat(
    [for key, wanted in local.workloads.speaker.nodeselector : try(node.metadata.labels[key], null) == wanted],
    [for taint in try(node.spec.taints, []) : anytrue([for toleration in local.workloads.speaker.tolerations :
      contains(["", taint.key], try(toleration.key, "")) && contains(["", taint.effect], try(toleration.effect, "")) &&
      (try(toleration.operator, "") == "Exists" || try(toleration.value, "") == try(taint.value, ""))
    ]) if taint.effect != "PreferNoSchedule" && !startswith(taint.key, "node.kubernetes.io/")],
  ))]
}

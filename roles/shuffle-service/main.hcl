# Installs Apache Uniffle v0.10's operator and a RemoteShuffleService. Uniffle publishes no images, so you name yours.

task "Install the operator" {
  kube {
    template = "operator.yaml.tpl"
    wait     = kube_wait_ready
  }
  register = "shuffle_service_operator"
}

# The webhook registers itself. A service made before that would get neither its checks nor its finalizer.
task "Wait for the webhook" {
  when = kube_wait_ready
  loop = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]
  kube_wait {
    api_version = "admissionregistration.k8s.io/v1"
    kind        = item
    name        = "rss-webhook"
  }
}

task "Look at the service" {
  kube_info {
    api_version = "uniffle.apache.org/v1alpha1"
    kind        = "RemoteShuffleService"
    namespace   = shuffle_service.namespace
    name        = shuffle_service.name
  }
  register = "shuffle_service_before"
}

block "The service" {
  # A wait is for the service, unless it names another object.
  module_defaults = {
    kube_wait = {
      api_version = "uniffle.apache.org/v1alpha1"
      kind        = "RemoteShuffleService"
      namespace   = shuffle_service.namespace
      name        = shuffle_service.name
    }
  }

  block "An earlier upgrade" {
    when = kube_wait_ready && try(shuffle_service_before.resources[0].status.phase, "") == "Upgrading"

    task "Wait for the earlier upgrade" {
      kube_wait { fields = { "status.phase" = "Running" } }
    }

    rescue {
      task "Say how to end the earlier upgrade" {
        fail {
          msg = <<-TEXT
            The service is still upgrading, and its webhook refuses any edit until that ends. Servers wait for their jobs to finish.
            If the upgrade cannot end, as with a wrong image, give it up and run again:
              kubectl patch -n ${shuffle_service.namespace} rss/${shuffle_service.name} ${local.give_up}
          TEXT
        }
      }
    }
  }

  task "Look at the servers" {
    kube_info {
      api_version = "v1"
      kind        = "Pod"
      namespace   = shuffle_service.namespace
      selector    = "app=${local.servers}"
    }
    register = "shuffle_service_pods"
  }

  task "Apply the service" {
    kube {
      template = "service.yaml.tpl"
      wait     = false
    }
    register = "shuffle_service_result"
  }

  block "Wait for the pods" {
    when = kube_wait_ready

    # The controller clears sync once it has passed an edit on to the Deployments and the StatefulSet.
    task "Wait for the controller" {
      kube_wait {
        fields      = { "spec.shuffleServer.sync" = "false" }
        fail_fields = { "status.phase" = "Failed" }
      }
    }

    block "Start the upgrade" {
      when = local.rolls_out && shuffle_service_result.changed && length(shuffle_service_before.resources) > 0

      # For a moment after that, the phase is still Running. An upgrade with nothing to do may also be over already.
      task "Let the upgrade begin" {
        kube_wait {
          fields  = { "status.phase" = "Upgrading" }
          timeout = "5s"
        }
        failed_when = false
      }

      # A StatefulSet replaces no pod while one is not ready, so it would never take the edit that repairs that one.
      task "Replace the servers that were down" {
        when = local.uses_partition
        loop = local.servers_down
        kube {
          state       = "absent"
          api_version = "v1"
          kind        = "Pod"
          namespace   = shuffle_service.namespace
          name        = item
        }
        ignore_errors = true # the webhook refuses if the server has recovered and has work
      }
    }

    task "Wait for the coordinators" {
      when = shuffle_service.coordinator.sync != false
      loop = local.coordinators
      kube_wait {
        api_version = "apps/v1"
        kind        = "Deployment"
        name        = item
      }
    }

    # The controller may read the StatefulSet's status from before its own edit. It then calls the upgrade done, and replaces no server.
    block "An upgrade that ended too early" {
      when = local.rolls_out && local.uses_partition && length(shuffle_service_before.resources) > 0

      task "Let a short upgrade end" {
        kube_wait {
          fields  = { "status.phase" = "Running" }
          timeout = "5s"
        }
        failed_when = false
      }

      task "Wait for the StatefulSet's present status" {
        kube_wait {
          api_version = "apps/v1"
          kind        = "StatefulSet"
          name        = local.servers
          at_least    = { "status.observedGeneration" = 1 }
        }
      }

      task "Look at the upgrade" {
        loop = [
          { api = "uniffle.apache.org/v1alpha1", kind = "RemoteShuffleService", name = shuffle_service.name },
          { api = "apps/v1", kind = "StatefulSet", name = local.servers },
        ]
        kube_info {
          api_version = item.api
          kind        = item.kind
          namespace   = shuffle_service.namespace
          name        = item.name
        }
        register = "shuffle_service_upgrade"
      }

      task "Start the upgrade again" {
        when = local.ended_early
        k8s {
          state       = "patched"
          api_version = "uniffle.apache.org/v1alpha1"
          kind        = "RemoteShuffleService"
          namespace   = shuffle_service.namespace
          name        = shuffle_service.name
          merge_type  = ["merge"]
          definition  = { spec = { shuffleServer = { sync = true } } }
        }
      }
    }

    task "Wait for the servers" {
      kube_wait {
        api_version = "apps/v1"
        kind        = "StatefulSet"
        name        = local.servers
        at_least    = local.server_goal
      }
    }

    task "Wait until it runs" {
      kube_wait {
        fields      = { "status.phase" = "Running" }
        fail_fields = { "status.phase" = "Failed" }
      }
    }

    # FullRestart and SpecificUpgrade end when the old pods are gone, not when the new ones run.
    task "Wait for restarted servers" {
      when = contains(["FullRestart", "SpecificUpgrade"], local.strategy.type)
      kube_wait {
        api_version = "apps/v1"
        kind        = "StatefulSet"
        name        = local.servers
        at_least    = local.server_goal
      }
    }
  }
}

task "Look at what the controller made" {
  loop = [{ api = "apps/v1", kind = "StatefulSet" }, { api = "apps/v1", kind = "Deployment" }, { api = "v1", kind = "Service" }]
  kube_info {
    api_version = item.api
    kind        = item.kind
    namespace   = shuffle_service.namespace
  }
  register = "shuffle_service_made"
}

# The controller adds and updates these, but never removes one.
task "Delete the coordinators and Services that are no longer wanted" {
  when = shuffle_service.coordinator.sync != false
  loop = local.surplus
  kube {
    state       = "absent"
    api_version = item.apiVersion
    kind        = item.kind
    namespace   = shuffle_service.namespace
    name        = item.name
  }
}

task "Say which servers an edit has not reached" {
  when = kube_wait_ready && local.strategy.type != "FullUpgrade" && local.outdated_servers > 0
  warn {
    msg = join(" ", [
      "${local.outdated_servers} of the shuffle servers run an older pod template, which ${local.strategy.type} leaves as it is.",
      "FullUpgrade replaces them all.",
    ])
  }
}

locals {
  give_up = "--subresource=status --type=merge -p '${jsonencode({ status = { phase = "Running" } })}'"

  servers = "rss-shuffle-server-${shuffle_service.name}"

  coordinators = [for i in range(shuffle_service.coordinator.count) : "rss-coordinator-${shuffle_service.name}-${i}"]

  replicas = (try(shuffle_service.shuffleServer.autoscaler.enable, false) == true ?
  try(shuffle_service.shuffleServer.autoscaler.hpaSpec.minReplicas, 1) : coalesce(shuffle_service.shuffleServer.replicas, 1))

  # The controller leaves a partition on the StatefulSet, so to Kubernetes it looks rolled out before any pod is replaced.
  server_goal = {
    "status.readyReplicas" = local.rolls_out ? local.replicas : min(local.replicas, 1)
    "status.updatedReplicas" = !local.rolls_out ? 0 : {
      FullUpgrade      = local.replicas
      PartitionUpgrade = local.replicas - coalesce(local.strategy.partition, 0)
      SpecificUpgrade  = min(local.replicas, length(distinct(coalesce(local.strategy.specificNames, []))))
      FullRestart      = 0
    }[local.strategy.type]
  }

  uses_partition = contains(["FullUpgrade", "PartitionUpgrade"], local.strategy.type)

  upgrade_phase  = try(shuffle_service_upgrade.results[0].resources[0].status.phase, "")
  servers_status = try(shuffle_service_upgrade.results[1].resources[0].status, {})
  ended_early = (
    local.upgrade_phase == "Running" &&
    try(local.servers_status.updateRevision != local.servers_status.currentRevision, false) &&
    try(local.servers_status.updatedReplicas, 0) < local.server_goal["status.updatedReplicas"]
  )

  servers_down = [for pod in shuffle_service_pods.resources : pod.metadata.name
    if !anytrue([for condition in try(pod.status.conditions, []) : condition.type == "Ready" && condition.status == "True"])
  ]

  made = [for object in flatten(shuffle_service_made.results[*].resources) : object if try(
    "${object.metadata.ownerReferences[0].kind}/${object.metadata.ownerReferences[0].name}", ""
  ) == "RemoteShuffleService/${shuffle_service.name}"]

  wanted = {
    StatefulSet = [local.servers]
    Deployment  = local.coordinators
    Service = concat(
      [for name in local.coordinators : "${name}-headless"],
      [for name in local.coordinators : name if length(coalesce(shuffle_service.coordinator.rpcNodePort, [])) > 0]
    )
  }

  surplus = [for object in local.made : { apiVersion = object.apiVersion, kind = object.kind, name = object.metadata.name }
    if startswith(object.metadata.name, "rss-coordinator-") && !contains(local.wanted[object.kind], object.metadata.name)
  ]

  outdated_servers = try(
    [for set in local.made : set.spec.replicas - try(set.status.updatedReplicas, 0) if set.kind == "StatefulSet"][0], 0
  )
}

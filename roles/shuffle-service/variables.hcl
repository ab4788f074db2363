variable "shuffle_service_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "shuffle_service" {
  description = "The operator's images, the service, and its configuration. coordinator and shuffleServer take the CRD's own fields."
  type = object({
    name               = optional(string, "rss")
    namespace          = optional(string, "rss-system")
    config_map_name    = optional(string, "rss-configuration")
    image_pull_secrets = optional(list(any), [])
    controller         = object({ image = string })
    webhook            = object({ image = string })
    coordinator = object({
      image                = string, xmxSize = optional(string, "2G"), configDir = optional(string, "/data/rssadmin/rss/conf")
      initContainerImage   = optional(string), logHostPath = optional(string), runtimeClassName = optional(string)
      replicas             = optional(number), rpcPort = optional(number), httpPort = optional(number)
      hostNetwork          = optional(bool), sync = optional(bool)
      labels               = optional(map(string)), annotations = optional(map(string)), nodeSelector = optional(map(string)), hostPathMounts = optional(map(string))
      parameters           = optional(map(string))
      affinity             = optional(any), autoscaler = optional(any), resources = optional(any), securityContext = optional(any)
      command              = optional(list(string)), args = optional(list(string))
      env                  = optional(list(any)), ports = optional(list(any)), sidecarContainers = optional(list(any)), tolerations = optional(list(any))
      volumes              = optional(list(any)), volumeMounts = optional(list(any))
      count                = optional(number, 2), rpcNodePort = optional(list(number)), httpNodePort = optional(list(number))
      excludeNodesFilePath = optional(string), headlessServiceAnnotations = optional(list(any)), nodePortServiceAnnotations = optional(list(any))
    })
    shuffleServer = object({
      image              = string, xmxSize = optional(string, "2G"), configDir = optional(string, "/data/rssadmin/rss/conf")
      initContainerImage = optional(string), logHostPath = optional(string), runtimeClassName = optional(string)
      replicas           = optional(number), rpcPort = optional(number), httpPort = optional(number)
      hostNetwork        = optional(bool), sync = optional(bool)
      labels             = optional(map(string)), annotations = optional(map(string)), nodeSelector = optional(map(string)), hostPathMounts = optional(map(string))
      parameters         = optional(map(string))
      affinity           = optional(any), autoscaler = optional(any), resources = optional(any), securityContext = optional(any)
      command            = optional(list(string)), args = optional(list(string))
      env                = optional(list(any)), ports = optional(list(any)), sidecarContainers = optional(list(any)), tolerations = optional(list(any))
      volumes            = optional(list(any)), volumeMounts = optional(list(any))
      rpcNodePort        = optional(number), httpNodePort = optional(number), podManagementPolicy = optional(string), volumeClaimTemplates = optional(list(any))
      upgradeStrategy    = optional(object({ type = optional(string, "FullUpgrade"), partition = optional(number), specificNames = optional(list(string)) }), {})
    })
    coordinator_conf = optional(map(string), {})
    server_conf      = optional(map(string), {})
    log4j2           = optional(string)
    rss_env          = optional(string)
  })

  validation {
    at            = ["shuffleServer", "upgradeStrategy", "type"]
    condition     = contains(["FullUpgrade", "FullRestart", "PartitionUpgrade", "SpecificUpgrade"], _rss_strategy.type)
    error_message = "upgradeStrategy.type must be FullUpgrade, FullRestart, PartitionUpgrade or SpecificUpgrade."
  }

  validation {
    at            = ["shuffleServer", "upgradeStrategy"]
    condition     = _rss_strategy.type != "PartitionUpgrade" || coalesce(_rss_strategy.partition, 0) > 0
    error_message = "PartitionUpgrade needs a partition above 0."
  }

  validation {
    at            = ["shuffleServer", "upgradeStrategy"]
    condition     = _rss_strategy.type != "SpecificUpgrade" || length(coalesce(_rss_strategy.specificNames, [])) > 0
    error_message = "SpecificUpgrade needs specificNames."
  }

  validation {
    at = ["coordinator", "rpcNodePort"]
    condition = contains(
      [[0, 0], [shuffle_service.coordinator.count, shuffle_service.coordinator.count]],
      [for key in ["rpcNodePort", "httpNodePort"] : length(coalesce(shuffle_service.coordinator[key], []))]
    )
    error_message = "The coordinator's rpcNodePort and httpNodePort must both be empty, or both have count (${shuffle_service.coordinator.count}) entries."
  }

  validation {
    loop          = [for part in ["coordinator", "shuffleServer"] : part if coalesce(shuffle_service[part].logHostPath, "-") != "-"]
    at            = [item, "logHostPath"]
    condition     = defined(shuffle_service[item].hostPathMounts[shuffle_service[item].logHostPath])
    error_message = "The logHostPath of ${item} must be a key of its hostPathMounts."
  }

  validation {
    loop          = flatten([for conf in ["coordinator_conf", "server_conf"] : [for key, text in shuffle_service[conf] : { conf = conf, key = key, text = text }]])
    at            = [item.conf, item.key]
    condition     = !search("${item.key}${item.text}", "\\s") && item.key != ""
    error_message = "The controller keeps only the first word of a value, so neither ${item.key} nor its value can hold a space or a line break."
  }

  validation {
    loop          = flatten([for name, theirs in _rss_controller_settings : [for key in theirs : { conf = "${name}_conf", key = key }]])
    at            = [item.conf, item.key]
    condition     = !defined(shuffle_service[item.conf][item.key])
    error_message = "${item.key} has no effect: the controller sets it from the service's ports, coordinators and mounts."
    warning       = true
  }

  validation {
    loop          = ["coordinator", "shuffleServer"]
    at            = [item, "sync"]
    condition     = shuffle_service[item].sync != false
    error_message = "While the sync of ${item} is false, no edit reaches its pods."
    warning       = true
  }
}

variable "_rss_strategy" { default = shuffle_service.shuffleServer.upgradeStrategy }

variable "_rss_pull_secrets" {
  default = union(coalesce(_pull_secrets, []), [for secret in shuffle_service.image_pull_secrets : { name = try(secret.name, secret) }])
}

# The controller writes these settings itself, from the service's ports, coordinators and mounts.
variable "_rss_controller_settings" {
  default = {
    coordinator = ["rss.rpc.server.port", "rss.jetty.http.port", "rss.coordinator.exclude.nodes.file.path"]
    server      = ["rss.rpc.server.port", "rss.jetty.http.port", "rss.coordinator.quorum", "rss.storage.basePath"]
  }
}

variable "_rss_files" {
  default = merge(
    { for name, settings in {
      coordinator = shuffle_service.coordinator_conf
      server      = merge({ "rss.storage.type" = "MEMORY_LOCALFILE" }, shuffle_service.server_conf)
    } : "${name}.conf" => join("", [for key, text in settings : "${key} ${text}\n"]) },
    {
      "log4j2.xml" = shuffle_service.log4j2 != null ? shuffle_service.log4j2 : templatefile("log4j2.xml.tpl")
      "rss-env.sh" = shuffle_service.rss_env != null ? shuffle_service.rss_env : templatefile("rss-env.sh.tpl")
    }
  )
}

variable "_rss_parts" {
  default = { for name, conf in { coordinator = "coordinator.conf", shuffleServer = "server.conf" } : name => merge(
    shuffle_service[name],
    {
      image = image(shuffle_service[name].image)
      sidecarContainers = (defined(shuffle_service[name].sidecarContainers) ?
      [for container in shuffle_service[name].sidecarContainers : merge(container, { image = image(container.image) })] : null)
      initContainerImage = defined(shuffle_service[name].initContainerImage) ? image(shuffle_service[name].initContainerImage) : null
      # Java reads its files once, so a change in them has to be a change in the pod template.
      annotations = merge(shuffle_service[name].annotations, {
        "runner.io/config-hash" = substr(sha256(jsonencode([for file in [conf, "log4j2.xml", "rss-env.sh"] : _rss_files[file]])), 0, 16)
      })
    },
    # Only with fsGroup does the operator add the init container that makes host paths writable. 1000 is the user of upstream's image.
    length(coalesce(shuffle_service[name].hostPathMounts, {})) == 0 ? {} : {
      securityContext    = merge({ runAsUser = 1000, fsGroup = 1000 }, shuffle_service[name].securityContext)
      initContainerImage = image(coalesce(shuffle_service[name].initContainerImage, "busybox:latest"))
    }
  ) }
}

# A server's data goes in its mounts, and it does not start without one.
variable "_rss_has_storage" {
  default = length(concat(
    difference(keys(coalesce(shuffle_service.shuffleServer.hostPathMounts, {})), [shuffle_service.shuffleServer.logHostPath]),
    coalesce(shuffle_service.shuffleServer.volumeMounts, [])
  )) > 0
}

variable "_rss_server_spec" {
  default = merge(_rss_parts.shuffleServer, { sync = false }, _rss_has_storage ? {} : {
    volumes      = concat(coalesce(shuffle_service.shuffleServer.volumes, []), [{ name = "shuffle-data", emptyDir = {} }])
    volumeMounts = [{ name = "shuffle-data", mountPath = "/shuffle-data" }]
  })
}

variable "_rss_rolls_out" { default = shuffle_service.shuffleServer.sync != false }

variable "_rss_servers" { default = "rss-shuffle-server-${shuffle_service.name}" }

variable "_rss_coordinators" {
  default = [for i in range(shuffle_service.coordinator.count) : "rss-coordinator-${shuffle_service.name}-${i}"]
}

variable "_rss_replicas" {
  default = (try(shuffle_service.shuffleServer.autoscaler.enable, false) == true ?
  try(shuffle_service.shuffleServer.autoscaler.hpaSpec.minReplicas, 1) : coalesce(shuffle_service.shuffleServer.replicas, 1))
}

# The controller leaves a partition on the StatefulSet, so to Kubernetes it looks rolled out before any pod is replaced.
variable "_rss_server_goal" {
  default = {
    "status.readyReplicas" = _rss_rolls_out ? _rss_replicas : min(_rss_replicas, 1)
    "status.updatedReplicas" = !_rss_rolls_out ? 0 : {
      FullUpgrade      = _rss_replicas
      PartitionUpgrade = _rss_replicas - coalesce(_rss_strategy.partition, 0)
      SpecificUpgrade  = min(_rss_replicas, length(distinct(coalesce(_rss_strategy.specificNames, []))))
      FullRestart      = 0
    }[_rss_strategy.type]
  }
}

variable "_rss_servers_down" {
  default = [for pod in shuffle_service_pods.resources : pod.metadata.name
    if !anytrue([for condition in try(pod.status.conditions, []) : condition.type == "Ready" && condition.status == "True"])
  ]
}

variable "_rss_made" {
  default = [for object in flatten(shuffle_service_made.results[*].resources) : object if try(
    object.metadata.ownerReferences[0].kind == "RemoteShuffleService" && object.metadata.ownerReferences[0].name == shuffle_service.name, false
  )]
}

variable "_rss_wanted" {
  default = {
    StatefulSet = [_rss_servers]
    Deployment  = _rss_coordinators
    Service = concat(
      [for name in _rss_coordinators : "${name}-headless"],
      [for name in _rss_coordinators : name if length(coalesce(shuffle_service.coordinator.rpcNodePort, [])) > 0]
    )
  }
}

variable "_rss_surplus" {
  default = [for object in _rss_made : { apiVersion = object.apiVersion, kind = object.kind, name = object.metadata.name }
    if startswith(object.metadata.name, "rss-coordinator-") && !contains(_rss_wanted[object.kind], object.metadata.name)
  ]
}

variable "_rss_outdated_servers" {
  default = sum(concat([0], [for set in _rss_made : set.spec.replicas - try(set.status.updatedReplicas, 0) if set.kind == "StatefulSet"]))
}

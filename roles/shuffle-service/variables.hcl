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
    condition     = match(item.key, "\\S+$") && !strcontains(item.text, "\n")
    error_message = "Each setting becomes one line, so its key can hold no space and its value no line break."
  }
}

variable "_rss_strategy" { default = shuffle_service.shuffleServer.upgradeStrategy }

variable "_rss_pull_secrets" {
  default = union(coalesce(_pull_secrets, []), [for secret in shuffle_service.image_pull_secrets : { name = try(secret.name, secret) }])
}

variable "_rss_parts" {
  default = { for name in ["coordinator", "shuffleServer"] : name => merge(shuffle_service[name], {
    image              = image(shuffle_service[name].image)
    initContainerImage = defined(shuffle_service[name].initContainerImage) ? image(shuffle_service[name].initContainerImage) : _rss_init_image[name]
    sidecarContainers = (defined(shuffle_service[name].sidecarContainers) ?
    [for container in shuffle_service[name].sidecarContainers : merge(container, { image = image(container.image) })] : null)
  }) }
}

# For host paths the operator adds an init container, whose own default image would escape image_registry.
variable "_rss_init_image" {
  default = { for name in ["coordinator", "shuffleServer"] : name => length(coalesce(shuffle_service[name].hostPathMounts, {})) > 0 ? image("busybox:latest") : null }
}

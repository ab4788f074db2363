variable "shuffle_service_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

type "shuffle_pods" {
  is = object({
    image              = string
    xmxSize            = optional(string, "2G")
    configDir          = optional(string, "/data/rssadmin/rss/conf")
    initContainerImage = optional(string)
    logHostPath        = optional(string)
    runtimeClassName   = optional(string)
    replicas           = optional(number)
    rpcPort            = optional(number)
    httpPort           = optional(number)
    hostNetwork        = optional(bool)
    sync               = optional(bool)
    labels             = optional(map(string))
    annotations        = optional(map(string))
    nodeSelector       = optional(map(string))
    hostPathMounts     = optional(map(string))
    parameters         = optional(map(string))
    affinity           = optional(any)
    autoscaler         = optional(any)
    resources          = optional(any)
    securityContext    = optional(any)
    command            = optional(list(string))
    args               = optional(list(string))
    env                = optional(list(any))
    ports              = optional(list(any))
    sidecarContainers  = optional(list(any))
    tolerations        = optional(list(any))
    volumes            = optional(list(any))
    volumeMounts       = optional(list(any))
  })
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
    coordinator = merge(shuffle_pods, object({
      count                      = optional(number, 2)
      rpcNodePort                = optional(list(number))
      httpNodePort               = optional(list(number))
      excludeNodesFilePath       = optional(string)
      headlessServiceAnnotations = optional(list(any))
      nodePortServiceAnnotations = optional(list(any))
    }))
    shuffleServer = merge(shuffle_pods, object({
      rpcNodePort          = optional(number)
      httpNodePort         = optional(number)
      podManagementPolicy  = optional(string)
      volumeClaimTemplates = optional(list(any))
      upgradeStrategy = optional(object({
        type = optional(string, "FullUpgrade"), partition = optional(number), specificNames = optional(list(string))
      }), {})
    }))
    coordinator_conf = optional(map(string), {})
    server_conf      = optional(map(string), {})
    log4j2           = optional(string)
    rss_env          = optional(string)
  })

  validation {
    at            = ["shuffleServer", "upgradeStrategy", "type"]
    condition     = contains(["FullUpgrade", "FullRestart", "PartitionUpgrade", "SpecificUpgrade"], local.strategy.type)
    error_message = "upgradeStrategy.type must be FullUpgrade, FullRestart, PartitionUpgrade or SpecificUpgrade."
  }

  validation {
    at            = ["shuffleServer", "upgradeStrategy"]
    condition     = local.strategy.type != "PartitionUpgrade" || coalesce(local.strategy.partition, 0) > 0
    error_message = "PartitionUpgrade needs a partition above 0."
  }

  validation {
    at            = ["shuffleServer", "upgradeStrategy"]
    condition     = local.strategy.type != "SpecificUpgrade" || length(coalesce(local.strategy.specificNames, [])) > 0
    error_message = "SpecificUpgrade needs specificNames."
  }

  validation {
    at = ["coordinator", "rpcNodePort"]
    condition = contains(
      [[0, 0], [shuffle_service.coordinator.count, shuffle_service.coordinator.count]],
      [for key in ["rpcNodePort", "httpNodePort"] : length(coalesce(shuffle_service.coordinator[key], []))]
    )
    error_message = "rpcNodePort and httpNodePort must both be empty, or both have count (${shuffle_service.coordinator.count}) entries."
  }

  validation {
    loop          = [for part in ["coordinator", "shuffleServer"] : part if coalesce(shuffle_service[part].logHostPath, "-") != "-"]
    at            = [item, "logHostPath"]
    condition     = defined(shuffle_service[item].hostPathMounts[shuffle_service[item].logHostPath])
    error_message = "The logHostPath of ${item} must be a key of its hostPathMounts."
  }

  validation {
    loop = flatten([for conf in ["coordinator_conf", "server_conf"] : [
      for key, text in shuffle_service[conf] : { conf = conf, key = key, text = text }
    ]])
    at            = [item.conf, item.key]
    condition     = !search("${item.key}${item.text}", "\\s") && item.key != ""
    error_message = "The controller keeps only the first word of a value, so a key or value can hold no space or line break."
  }

  validation {
    loop          = flatten([for name, theirs in local.controller_settings : [for key in theirs : { conf = "${name}_conf", key = key }]])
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

locals {
  strategy = shuffle_service.shuffleServer.upgradeStrategy

  pull_secrets = union(
    coalesce(_pull_secrets, []), [for secret in shuffle_service.image_pull_secrets : { name = try(secret.name, secret) }]
  )

  # The controller writes these settings itself, from the service's ports, coordinators and mounts.
  controller_settings = {
    coordinator = ["rss.rpc.server.port", "rss.jetty.http.port", "rss.coordinator.exclude.nodes.file.path"]
    server      = ["rss.rpc.server.port", "rss.jetty.http.port", "rss.coordinator.quorum", "rss.storage.basePath"]
  }

  files = merge(
    { for name, settings in {
      coordinator = shuffle_service.coordinator_conf
      server      = merge({ "rss.storage.type" = "MEMORY_LOCALFILE" }, shuffle_service.server_conf)
    } : "${name}.conf" => join("", [for key, text in settings : "${key} ${text}\n"]) },
    {
      "log4j2.xml" = shuffle_service.log4j2 != null ? shuffle_service.log4j2 : templatefile("log4j2.xml.tpl")
      "rss-env.sh" = shuffle_service.rss_env != null ? shuffle_service.rss_env : templatefile("rss-env.sh.tpl")
    }
  )

  parts = { for name, conf in { coordinator = "coordinator.conf", shuffleServer = "server.conf" } : name => merge(
    shuffle_service[name],
    {
      image = image(shuffle_service[name].image)
      sidecarContainers = (defined(shuffle_service[name].sidecarContainers) ?
      [for container in shuffle_service[name].sidecarContainers : merge(container, { image = image(container.image) })] : null)
      initContainerImage = defined(shuffle_service[name].initContainerImage) ? image(shuffle_service[name].initContainerImage) : null
      # Java reads its files once, so a change in them has to be a change in the pod template.
      annotations = merge(shuffle_service[name].annotations, {
        "runner.io/config-hash" = substr(sha256(jsonencode([for file in [conf, "log4j2.xml", "rss-env.sh"] : local.files[file]])), 0, 16)
      })
    },
    # Only with fsGroup does the operator add the init container that makes host paths writable. 1000 is the user of upstream's image.
    length(coalesce(shuffle_service[name].hostPathMounts, {})) == 0 ? {} : {
      securityContext    = merge({ runAsUser = 1000, fsGroup = 1000 }, shuffle_service[name].securityContext)
      initContainerImage = image(coalesce(shuffle_service[name].initContainerImage, "busybox:latest"))
    }
  ) }

  # A server's data goes in its mounts, and it does not start without one.
  has_storage = length(concat(
    difference(keys(coalesce(shuffle_service.shuffleServer.hostPathMounts, {})), [shuffle_service.shuffleServer.logHostPath]),
    coalesce(shuffle_service.shuffleServer.volumeMounts, [])
  )) > 0

  server_spec = merge(local.parts.shuffleServer, { sync = false }, local.has_storage ? {} : {
    volumes      = concat(coalesce(shuffle_service.shuffleServer.volumes, []), [{ name = "shuffle-data", emptyDir = {} }])
    volumeMounts = [{ name = "shuffle-data", mountPath = "/shuffle-data" }]
  })

  rolls_out = shuffle_service.shuffleServer.sync != false
}

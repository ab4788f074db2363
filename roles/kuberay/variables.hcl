variable "kuberay_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "kuberay_namespace" {
  description = "The operator's namespace."
  type        = string
  default     = "ray-system"
}

variable "kuberay_version" {
  description = "The version, with or without the v. The role is written for 1.5."
  type        = string
  default     = "1.5.0"

  validation {
    condition     = match(kuberay_version, "v?1\\.5\\.\\d+")
    error_message = "This role is written for KubeRay 1.5, and other versions need other CRDs. For only another image, set kuberay_image."
  }
}

variable "kuberay_image" {
  description = "The operator's image."
  type        = string
  default     = "${try(quay_image_repo, "quay.io")}/kuberay/operator:v${trimprefix(kuberay_version, "v")}"
}

variable "kuberay_restart_pods" {
  description = "Replace the running pods whose settings have changed, which ends their jobs. Otherwise each run names them."
  type        = bool
  default     = false
}

type "ray_group" {
  is = object({
    groupName = optional(string), type = optional(string), replicas = optional(number), priority = optional(number)

    serviceAccountName = optional(string), restartPolicy = optional(string)
    priorityClassName  = optional(string), runtimeClassName = optional(string)

    image  = optional(map(string)), rayStartParams = optional(map(string)), initArgs = optional(map(string))
    labels = optional(map(string)), annotations = optional(map(string)), nodeSelector = optional(map(string))

    resources = optional(map(any)), securityContext = optional(map(any)), podSecurityContext = optional(map(any))
    affinity  = optional(map(any)), dnsConfig = optional(map(any)), lifecycle = optional(map(any))

    sidecarContainers = optional(list(any)), initContainers = optional(list(any)), ports = optional(list(any))
    volumes           = optional(list(any)), volumeMounts = optional(list(any)), command = optional(list(any))
    containerEnv      = optional(list(any)), envFrom = optional(list(any)), args = optional(list(any))
    tolerations       = optional(list(any)), topologySpreadConstraints = optional(list(any))
  })
}

type "ray_worker_group" {
  is = merge(ray_group, object({
    disabled    = optional(bool), numOfHosts = optional(number)
    minReplicas = optional(number), maxReplicas = optional(number), miniReplicas = optional(number), maxiReplicas = optional(number)
  }))
}

variable "ray_clusters" {
  description = "The clusters by name. Each is a values.yaml of the ray-cluster chart, plus namespace and config_maps."
  type = map(object({
    namespace   = optional(string, "default")
    config_maps = optional(map(map(string)), {})
    image = optional(object({
      repository = optional(string, "rayproject/ray"), tag = optional(string, "2.46.0"), pullPolicy = optional(string, "IfNotPresent")
    }), {})
    imagePullSecrets = optional(list(any), [])
    annotations      = optional(map(string), {})
    common           = optional(object({ containerEnv = optional(list(any), []) }), {})
    service          = optional(object({ type = optional(string, "ClusterIP"), port = optional(any) }), {})
    nameOverride     = optional(any), fullnameOverride = optional(any), headServiceSuffix = optional(any)
    gcsFaultTolerance = optional(object({
      enabled       = optional(bool, false), redisAddress = optional(string), externalStorageNamespace = optional(string)
      redisUsername = optional(any), redisPassword = optional(any)
    }), {})
    head = optional(merge(ray_group, object({
      rayVersion              = optional(string)
      enableInTreeAutoscaling = optional(bool)
      autoscalerOptions       = optional(map(any))
      headService             = optional(map(any))
    })), {})
    worker                 = optional(ray_worker_group, {})
    additionalWorkerGroups = optional(map(ray_worker_group), {})
  }))
  default = {}
  sensitive = [
    "*.*.rayStartParams.redis-password", "*.*.initArgs.redis-password", "*.gcsFaultTolerance.redisPassword.value",
    "*.additionalWorkerGroups.*.rayStartParams.redis-password", "*.additionalWorkerGroups.*.initArgs.redis-password",
  ]

  validation {
    loop          = keys(ray_clusters)
    at            = [item]
    condition     = match(item, "[a-z]([-a-z0-9]{0,51}[a-z0-9])?$")
    error_message = "\"${item}\" cannot name a RayCluster. Use up to 53 lower-case letters, digits and dashes, starting with a letter."
  }

  validation {
    loop          = local.all_groups
    at            = item.at
    condition     = alltrue([for container in item.others : defined(container.name) && defined(container.image)])
    error_message = "Each sidecar and init container of ${item.label} needs a name and an image."
  }

  validation {
    loop = [for group in local.all_groups :
      merge(group, { names = concat([group.container], [for c in group.others : try(c.name, "")]) })
    ]
    at            = concat(item.at, ["sidecarContainers"])
    condition     = length(distinct(item.names)) == length(item.names)
    error_message = "Two containers of ${item.label} have one name: ${join(", ", item.names)}."
  }

  validation {
    loop = [for group in local.all_groups : merge(group, { unknown = difference(
      [for mount in flatten([group.volumeMounts, [for c in group.others : try(c.volumeMounts, [])]]) : mount.name if defined(mount.name)],
      [for volume in group.volumes : volume.name]
    ) })]
    at        = concat(item.at, ["volumes"])
    condition = length(item.unknown) == 0
    error_message = join(" ", [
      "${item.label} mounts ${join(", ", item.unknown)}, which is not among its volumes.",
      "A list of volumes replaces the default one, log-volume included.",
    ])
  }

  validation {
    loop          = [for group in local.all_groups : group if group.container == "ray-worker"]
    at            = concat(item.at, ["minReplicas"])
    condition     = item.minReplicas <= item.maxReplicas
    error_message = "${item.label} has minReplicas ${item.minReplicas}, above its maxReplicas ${item.maxReplicas}."
  }

  validation {
    loop          = local.groups_by_cluster
    at            = [item.key, "additionalWorkerGroups"]
    condition     = length(distinct([for group in item.value : group.groupName])) == length(item.value)
    error_message = "Two worker groups of ${item.key} have one name."
  }

  validation {
    loop      = { for name, given in ray_clusters : name => given if given.fullnameOverride != null || given.nameOverride != null }
    at        = [item.key, coalesce(item.value.fullnameOverride, "-") == "-" ? "nameOverride" : "fullnameOverride"]
    condition = local.helm_names[item.key] == item.key
    error_message = join(" ", [
      "The RayCluster is named ${item.key}, after its key. Helm would name it ${local.helm_names[item.key]}.",
      "Make that the key, or set fullnameOverride: ${item.key}.",
    ])
    warning = true
  }
}

locals {
  # The chart's own values. As with Helm, maps are merged over them and lists replace them.
  chart = { for name, own in {
    head       = { memory = "2G", more = {} }
    worker     = { memory = "1G", more = { groupName = "workergroup", replicas = 1, minReplicas = 1, maxReplicas = 3 } }
    smallGroup = { memory = "1G", more = { disabled = true, replicas = 0, maxReplicas = 3 } }
    } : name => merge(own.more, {
      resources    = { limits = { cpu = "1", memory = own.memory }, requests = { cpu = "1", memory = own.memory } }
      volumes      = [{ name = "log-volume", emptyDir = {} }]
      volumeMounts = [{ name = "log-volume", mountPath = "/tmp/ray" }]
  }) }

  # Each cluster's groups that are on, in the chart's order: the head, the additional groups, the worker group.
  groups_by_cluster = { for name, cluster in ray_clusters : name => [for group in [for part in concat(
    [{ at = ["head"], given = cluster.head, chart = local.chart.head, fixed = { container = "ray-head", groupName = "" } }],
    [for key, given in cluster.additionalWorkerGroups : {
      at    = ["additionalWorkerGroups", key], given = given, fixed = { groupName = key }
      chart = key == "smallGroup" ? local.chart.smallGroup : {}
    }],
    [{ at = ["worker"], given = cluster.worker, chart = local.chart.worker, fixed = {} }]
    ) : merge(part.given, deepmerge(
      { container = "ray-worker", disabled = false, minReplicas = 0, maxReplicas = 2147483647, numOfHosts = 1 },
      { volumes = [], volumeMounts = [], containerEnv = [], sidecarContainers = [], initContainers = [], image = cluster.image },
      part.chart,
      prune({ minReplicas = try(part.given.miniReplicas, null), maxReplicas = try(part.given.maxiReplicas, null) }),
      { for key, value in part.given : key => value if value != null },
      part.fixed,
      { at = concat([name], part.at), label = join(".", concat([name], part.at)) }
  ))] : group if !group.disabled] }

  all_groups = [for group in flatten(values(local.groups_by_cluster)) :
    merge(group, { others = concat(group.sidecarContainers, group.initContainers) })
  ]

  plain_specs = { for name, cluster in ray_clusters : name => [for group in local.groups_by_cluster[name] : merge(
    prune(group.container == "ray-head" ? { serviceType = cluster.service.type, headService = group.headService } : {
      for key in ["groupName", "replicas", "minReplicas", "maxReplicas", "numOfHosts"] : key => group[key]
    }),
    prune({ rayStartParams = merge(group.rayStartParams, group.initArgs) }),
    { template = prune({
      metadata = prune({ labels = group.labels, annotations = group.annotations })
      spec = prune(merge({ for key in local.pod_keys : key => group[key] }, {
        securityContext = group.podSecurityContext
        imagePullSecrets = union(
          [for secret in cluster.imagePullSecrets : { name = try(secret.name, secret) }], coalesce(_pull_secrets, [])
        )
        initContainers = [for c in group.initContainers : merge(c, { image = image(c.image) })]
        containers = concat([prune(merge({ for key in local.container_keys : key => group[key] }, {
          name            = group.container
          image           = image("${group.image.repository}:${group.image.tag}")
          imagePullPolicy = group.image.pullPolicy
          env             = concat(cluster.common.containerEnv, group.containerEnv)
        }))], [for c in group.sidecarContainers : merge(c, { image = image(c.image) })])
      }))
    }) }
  )] }

  pod_keys = [
    "serviceAccountName", "restartPolicy", "volumes", "nodeSelector", "tolerations", "affinity", "dnsConfig", "topologySpreadConstraints",
    "priorityClassName", "priority", "runtimeClassName",
  ]

  container_keys = ["resources", "securityContext", "volumeMounts", "envFrom", "ports", "lifecycle", "command", "args"]

  options = { for name, cluster in ray_clusters : name => prune({
    rayVersion              = cluster.head.rayVersion
    enableInTreeAutoscaling = cluster.head.enableInTreeAutoscaling == true ? true : null
    autoscalerOptions = merge(
      cluster.head.autoscalerOptions,
      defined(cluster.head.autoscalerOptions.image) ? { image = image(cluster.head.autoscalerOptions.image) } : {}
    )
    gcsFaultToleranceOptions = cluster.gcsFaultTolerance.enabled ? prune(merge(cluster.gcsFaultTolerance, { enabled = null })) : null
  }) }

  hash_label = "runner.io/template-hash"

  # A hash of all that goes into a group's pods. Each pod carries it, which tells the outdated ones.
  hashes = { for name, cluster in ray_clusters : name => [for i, spec in local.plain_specs[name] : substr(sha256(jsonencode([
    spec.template, try(spec.rayStartParams, {}),
    i == 0 ? local.options[name] : {},
    { for map_name, data in cluster.config_maps : map_name => data if strcontains(jsonencode(spec.template), jsonencode(map_name)) },
    [for patch in kube_patches : patch.patch if patch.target.kind == "RayCluster" && coalesce(patch.target.name, name) == name],
  ])), 0, 16)] }

  specs = { for name, specs in local.plain_specs : name => [for i, spec in specs :
    deepmerge(spec, { template = { metadata = { labels = { (local.hash_label) = local.hashes[name][i] } } } })
  ] }

  cluster_specs = { for name, specs in local.specs : name => prune(merge(local.options[name], {
    headGroupSpec = specs[0], workerGroupSpecs = [for i, spec in specs : spec if i > 0]
  })) }

  # What the chart would call each cluster, in a release that is named like the entry.
  helm_names = { for name, cluster in ray_clusters : name => coalesce(cluster.fullnameOverride, [
    for suffix in [cluster.nameOverride == "" ? "ray-cluster" : coalesce(cluster.nameOverride, "kuberay")] :
    strcontains(name, suffix) ? name : "${name}-${suffix}"
  ][0]) }

  # From 1.5.1 the operator watches Secrets, for the tokens of authOptions, and does not start without the right to.
  has_auth = !match(kuberay_version, "v?1\\.5\\.0$") || search(kuberay_image, ":v?1\\.5\\.[1-9]")

  namespaces = difference([for cluster in ray_clusters : cluster.namespace], [kuberay_namespace])
}

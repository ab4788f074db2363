variable "metallb_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

type "workload" {
  is = object({
    nodeselector              = optional(map(string), {})
    tolerations               = optional(list(any), [])
    replicas                  = optional(number)
    affinity                  = optional(map(any))
    topologySpreadConstraints = optional(list(any))
    priorityClassName         = optional(string)
    runtimeClassName          = optional(string)
    resources                 = optional(map(any))
    labels                    = optional(map(string), {})
    podAnnotations            = optional(map(string), {})
  })
}

variable "metallb_config" {
  description = "Pools and how they are announced. Each key is optional, and its objects exist only when it is there."
  type = object({
    address_pools = optional(map(object({
      ip_range        = list(string)
      auto_assign     = optional(bool)
      avoid_buggy_ips = optional(bool)
    })))
    layer2 = optional(list(string))
    layer3 = optional(object({
      defaults    = optional(object({ peer_port = optional(number, 179), hold_time = optional(string) }), {})
      communities = optional(map(string), {})
      metallb_peers = optional(map(object({
        peer_address       = string
        peer_asn           = number
        my_asn             = number
        address_pool       = list(string)
        communities        = optional(list(string))
        peer_port          = optional(number)
        hold_time          = optional(string)
        password           = optional(string)
        router_id          = optional(string)
        source_address     = optional(string)
        multihop           = optional(bool)
        aggregation_length = optional(number)
        localpref          = optional(number)
      })), {})
    }))
    controller = optional(workload, {})
    speaker    = optional(workload, {})
  })
  default   = {}
  sensitive = ["layer3.metallb_peers.*.password"]

  validation {
    loop          = local.ranges
    at            = item.at
    condition     = can(iprange(item.text)) && (strcontains(item.text, "/") || strcontains(item.text, "-"))
    error_message = "\"${item.text}\" in the pool ${item.pool} is not a CIDR, or a range first-last of one family. For one address, add /32 or /128."
  }

  validation {
    loop          = local.ranges
    at            = item.at
    condition     = !try(iprange(item.text).backwards, false)
    error_message = "The range ${item.text} in the pool ${item.pool} runs backwards."
  }

  validation {
    loop          = flatten([for i, a in local.ranges : [for b in slice(local.ranges, 0, i) : { a = a, b = b } if try(ipoverlap(a.text, b.text), false)]])
    at            = item.a.at
    condition     = false
    error_message = "${item.a.text} in the pool ${item.a.pool} overlaps ${item.b.text} in the pool ${item.b.pool}."
  }

  validation {
    loop          = metallb_config.address_pools
    at            = ["address_pools", item.key]
    condition     = match(item.key, local.name) && length(item.value.ip_range) > 0
    error_message = "The pool \"${item.key}\" needs a range, and a name of lower-case letters, digits, dashes and dots."
  }

  validation {
    loop          = [for i, pool in coalesce(metallb_config.layer2, []) : { i = i, pool = pool }]
    at            = ["layer2", item.i]
    condition     = defined(metallb_config.address_pools) ? defined(metallb_config.address_pools[item.pool]) : match(item.pool, local.name)
    error_message = "layer2 names the pool \"${item.pool}\", which is not in address_pools."
  }

  validation {
    loop          = defined(metallb_config.address_pools) ? local.peers : {}
    at            = ["layer3", "metallb_peers", item.key, "address_pool"]
    condition     = length(difference(item.value.address_pool, keys(metallb_config.address_pools))) == 0
    error_message = "The peer ${item.key} names ${join(", ", difference(item.value.address_pool, keys(metallb_config.address_pools)))}, which is not in address_pools."
  }

  validation {
    loop          = local.peers
    at            = ["layer3", "metallb_peers", item.key]
    condition     = match(item.key, local.name)
    error_message = "The peer \"${item.key}\" needs a name of lower-case letters, digits, dashes and dots."
  }

  validation {
    loop = flatten([for name, peer in local.peers : [
      for key, most in { my_asn = 4294967295, peer_asn = 4294967295, localpref = 4294967295, peer_port = 65535, aggregation_length = 32 } :
      { peer = name, key = key, value = peer[key], most = most } if peer[key] != null
    ]])
    at            = ["layer3", "metallb_peers", item.peer, item.key]
    condition     = item.value >= 0 && item.value <= item.most && floor(item.value) == item.value
    error_message = "The ${item.key} of the peer ${item.peer} is ${item.value}. It must be a whole number up to ${item.most}."
  }

  validation {
    loop = flatten([for name, peer in local.peers : [
      for key in ["peer_address", "source_address", "router_id"] : { peer = name, key = key, value = peer[key] } if peer[key] != null
    ]])
    at            = ["layer3", "metallb_peers", item.peer, item.key]
    condition     = can(iprange(item.value)) && !search(item.value, "[/-]")
    error_message = "The ${item.key} of the peer ${item.peer}, \"${item.value}\", is not an IP address."
  }

  validation {
    loop          = try(metallb_config.layer3.communities, {})
    at            = ["layer3", "communities", item.key]
    condition     = match(item.value, "(\\d+:\\d+|large:\\d+:\\d+:\\d+)$")
    error_message = "The community ${item.key} is ${item.value}, not like \"1234:1\". Quote it: YAML reads a bare 1234:1 as one number."
  }

  # MetalLB has the last word on the next three. These only say it before the run.
  validation {
    warning       = true
    loop          = flatten([for name, peer in local.peers : [for text in coalesce(peer.communities, []) : { peer = name, text = text }]])
    at            = ["layer3", "metallb_peers", item.peer, "communities"]
    condition     = match(item.text, "(\\d+:\\d+|no-export|no-advertise|local-as|nopeer)$") || defined(metallb_config.layer3.communities[item.text])
    error_message = "${item.text} is not in layer3.communities, nor like \"1234:1\". While no Community defines it, MetalLB announces nothing."
  }

  validation {
    warning       = true
    loop          = local.peer_ranges
    at            = item.range.at
    condition     = !strcontains(item.range.text, ":")
    error_message = "The peer ${item.peer} gets this IPv6 range, but MetalLB without FRR announces only IPv4 by BGP, and refuses that."
  }

  validation {
    warning       = true
    loop          = local.peer_ranges
    at            = ["layer3", "metallb_peers", item.peer, "aggregation_length"]
    condition     = item.length > 30 || strcontains(item.range.text, ":") || try(tonumber(split("/", item.range.text)[1]), 0) <= item.length
    error_message = "A route of /${item.length} is wider than ${item.range.text} in the pool ${item.range.pool}, and MetalLB refuses that."
  }

  validation {
    loop          = ["controller", "speaker"]
    at            = [item, "labels"]
    condition     = length(intersect(keys(metallb_config[item].labels), ["app", "component"])) == 0
    error_message = "The labels app and component select the pods, so they cannot be set."
  }

  validation {
    at            = ["controller", "replicas"]
    condition     = match(tostring(coalesce(metallb_config.controller.replicas, 1)), "\\d+$")
    error_message = "replicas must be a whole number."
  }

  validation {
    warning       = true
    at            = ["controller", "replicas"]
    condition     = coalesce(metallb_config.controller.replicas, 1) <= 1
    error_message = "MetalLB's controllers elect no leader, so each gives out addresses by itself. Upstream runs one."
  }

  validation {
    warning       = true
    at            = ["speaker", "replicas"]
    condition     = metallb_config.speaker.replicas == null
    error_message = "The speaker runs once on each node, so replicas has no effect. To run fewer, set its nodeselector or affinity."
  }
}

variable "metallb_version" {
  description = "The version, with or without the v. The role is written for 0.16."
  type        = string
  default     = "0.16.1"

  validation {
    condition     = match(metallb_version, "v?0\\.16\\.\\d+")
    error_message = "This role is written for MetalLB 0.16, and other versions need other objects. For only another image, set metallb_image_tag."
  }
}

variable "metallb_image_tag" {
  description = "The tag of both images."
  type        = string
  default     = metallb_version
}

variable "metallb_controller_image_repo" {
  description = "The controller's image."
  type        = string
  default     = "${quay_image_repo}/metallb/controller"
}

variable "metallb_speaker_image_repo" {
  description = "The speaker's image."
  type        = string
  default     = "${quay_image_repo}/metallb/speaker"
}

variable "quay_image_repo" {
  description = "Takes the place of quay.io."
  type        = string
  default     = "quay.io"
}

variable "metallb_namespace" {
  description = "Namespace that MetalLB runs in."
  type        = string
  default     = "metallb-system"
}

variable "metallb_speaker_enabled" {
  description = "Whether the speaker runs. Without it, something else must announce the addresses."
  type        = bool
  default     = metallb_enabled
}

variable "metallb_speaker_ignore_exclude_lb" {
  description = "Announce also from nodes that are excluded from load balancers, as kubeadm's control plane is. On if a control-plane host is in kube_node."
  type        = bool
  default     = length(intersect(try(groups.kube_control_plane, []), try(groups.kube_node, []))) > 0
}

variable "metallb_auto_assign" {
  description = "auto_assign, for the pools that do not say."
  type        = bool
  default     = true
}

variable "metallb_avoid_buggy_ips" {
  description = "avoid_buggy_ips, for the pools that do not say."
  type        = bool
  default     = false
}

variable "metallb_log_level" {
  description = "all, debug, info, warn, error or none."
  type        = string
  default     = "info"

  validation {
    condition     = contains(["all", "debug", "info", "warn", "error", "none"], metallb_log_level)
    error_message = "Choose all, debug, info, warn, error or none."
  }
}

variable "metallb_loadbalancer_class" {
  description = "If set, only Services of this class are served."
  type        = string
  default     = ""
}

variable "metallb_port" {
  description = "The metrics port."
  type        = number
  default     = 7472
}

variable "metallb_memberlist_port" {
  description = "The port on which speakers talk to each other."
  type        = number
  default     = 7946
}

variable "metallb_controller_nodeselector" {
  description = "Merged with metallb_config.controller.nodeselector."
  type        = map(string)
  default     = { "kubernetes.io/os" = "linux" }
}

variable "metallb_speaker_nodeselector" {
  description = "Merged with metallb_config.speaker.nodeselector."
  type        = map(string)
  default     = { "kubernetes.io/os" = "linux" }
}

variable "metallb_controller_tolerations" {
  description = "metallb_config.controller.tolerations are appended."
  type        = list(any)
  default     = []
}

variable "metallb_speaker_tolerations" {
  description = "metallb_config.speaker.tolerations are appended."
  type        = list(any)
  default     = [{ key = "node-role.kubernetes.io/control-plane", operator = "Exists", effect = "NoSchedule" }]
}

variable "metallb_webhook_failure_policy" {
  description = "Fail or Ignore: what the API server does while MetalLB's webhook is down."
  type        = string
  default     = "Fail"

  validation {
    condition     = contains(["Fail", "Ignore"], metallb_webhook_failure_policy)
    error_message = "Choose Fail or Ignore."
  }
}

variable "kube_proxy_mode" {
  description = "With ipvs, kube_proxy_strict_arp must be true."
  type        = string
  default     = "iptables"

  validation {
    condition     = kube_proxy_mode != "ipvs" || try(kube_proxy_strict_arp, false) || try(kube_proxy_remove, false)
    error_message = "With ipvs, every node answers ARP for MetalLB's addresses unless strict ARP is on. Set kube_proxy_strict_arp: true, and make sure that kube-proxy runs with it."
  }
}

variable "matallb_auto_assign" {
  description = "From older Kubesprays. It is refused: use metallb_config."
  default     = null

  validation {
    condition     = matallb_auto_assign == null
    error_message = "This name is no longer read. Write metallb_config.address_pools.NAME.auto_assign."
  }
}

variable "metallb_ip_range" {
  description = "From older Kubesprays. It is refused: use metallb_config."
  default     = null

  validation {
    condition     = metallb_ip_range == null
    error_message = "This name is no longer read. Write metallb_config.address_pools.NAME.ip_range."
  }
}

variable "metallb_peers" {
  description = "From older Kubesprays. It is refused: use metallb_config."
  default     = null
  sensitive   = ["*.password"]

  validation {
    condition     = metallb_peers == null
    error_message = "This name is no longer read. Write metallb_config.layer3.metallb_peers."
  }
}

variable "metallb_additional_address_pools" {
  description = "From older Kubesprays. It is refused: use metallb_config."
  default     = null

  validation {
    condition     = metallb_additional_address_pools == null
    error_message = "This name is no longer read. Write metallb_config.address_pools."
  }
}

variable "metallb_protocol" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metallb_protocol == null || defined(metallb_config[metallb_protocol == "bgp" ? "layer3" : "layer2"])
    error_message = "This name is no longer read, so no pool is announced by ${metallb_protocol}. Write metallb_config.layer2 or metallb_config.layer3."
  }
}

variable "metallb_pool_name" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metallb_pool_name == null || defined(metallb_config.address_pools[metallb_pool_name])
    error_message = "This name is no longer read, so there is no pool ${metallb_pool_name}. A pool is named by its key in metallb_config.address_pools."
  }
}

variable "metallb_limits_cpu" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metallb_limits_cpu == null
    error_message = "This name is no longer read. Write resources.limits.cpu in metallb_config.controller and metallb_config.speaker."
  }
}

variable "metallb_limits_mem" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metallb_limits_mem == null
    error_message = "This name is no longer read. Write resources.limits.memory in metallb_config.controller and metallb_config.speaker."
  }
}

variable "metallb_controller_digest_checksum" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metallb_controller_digest_checksum == null
    error_message = "This name is not read, so the image is not pinned. Set the image with its digest through kube_patches."
  }
}

variable "metallb_speaker_digest_checksum" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metallb_speaker_digest_checksum == null
    error_message = "This name is not read, so the image is not pinned. Set the image with its digest through kube_patches."
  }
}

variable "metallb" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = !anytrue([for key in ["ip_range", "protocol", "additional_address_pools", "limits", "port", "version"] : defined(metallb[key])])
    error_message = "This map is no longer read. Write metallb_config, metallb_port and metallb_version."
  }
}

locals {
  name = "[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"

  tag = regex_replace(metallb_image_tag, "^(\\d+\\.\\d+\\.\\d+)$", "v\\1")

  peers = defined(metallb_config.layer3) ? metallb_config.layer3.metallb_peers : {}

  ranges = flatten([for name, pool in coalesce(metallb_config.address_pools, {}) : [
    for i, text in pool.ip_range : { pool = name, text = text, at = ["address_pools", name, "ip_range", i] }
  ]])

  peer_ranges = flatten([for name, peer in local.peers : [
    for range in local.ranges : { peer = name, range = range, length = coalesce(peer.aggregation_length, 32) } if contains(peer.address_pool, range.pool)
  ]])

  # An alias such as NO_ADVERTISE is no object name, so one is derived. A hash keeps two that would be alike apart.
  community_slugs = { for alias, _ in metallb_config.layer3.communities : alias => coalesce(trim(regex_replace(lower(alias), "[^a-z0-9]+", "-"), "-"), "community") }

  community_names = { for alias, slug in local.community_slugs : alias => (
    alias != "well-known" && match(alias, local.name) ? alias :
    slug != "well-known" && length([for other in local.community_slugs : other if other == slug]) == 1 ? slug : "${slug}-${substr(sha256(alias), 0, 6)}"
  ) }

  namespace_labels = { for mode in ["audit", "enforce", "warn"] : "pod-security.kubernetes.io/${mode}" => "privileged" }

  workloads = { for part, base in {
    controller = { selector = metallb_controller_nodeselector, tolerations = metallb_controller_tolerations }
    speaker    = { selector = metallb_speaker_nodeselector, tolerations = metallb_speaker_tolerations }
    } : part => merge(metallb_config[part], {
      nodeselector = merge(base.selector, metallb_config[part].nodeselector)
      tolerations  = union(base.tolerations, metallb_config[part].tolerations)
  }) }

  scrape_annotations = { "prometheus.io/scrape" = "true", "prometheus.io/port" = tostring(metallb_port) }

  args = compact([
    "--port=${metallb_port}", "--log-level=${metallb_log_level}",
    coalesce(metallb_loadbalancer_class, "-") == "-" ? "" : "--lb-class=${metallb_loadbalancer_class}",
  ])

  speaker_args = concat(local.args, metallb_speaker_ignore_exclude_lb ? ["--ignore-exclude-lb"] : [])
}

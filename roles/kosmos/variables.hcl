variable "kosmos_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "kosmos_image_registry" {
  description = "Where all images come from."
  type        = string
  default     = "ghcr.io/kosmos-io"
}

variable "kosmos_image_version" {
  description = "The tag of all images."
  type        = string
  default     = "v0.5.5"
}

variable "kosmos_images" {
  description = "Pins single images, each to a tag or a whole reference. Those that the operator starts cannot be pinned."
  type = object({
    clusterlink-network-manager = optional(string)
    clusterlink-operator        = optional(string)
    clustertree-cluster-manager = optional(string)
    clusterlink-floater         = optional(string)
  })
  default = {}
}

variable "kosmos_control_kubeconfig" {
  description = "A kubeconfig by which pods and members reach the control cluster, from inventory_dir."
  type        = string

  validation {
    condition     = kosmos_control_kubeconfig != ""
    error_message = "Name a kubeconfig for the control cluster."
  }
}

variable "kosmos_floater_enabled" {
  description = "Run the network probe on every node."
  type        = bool
  default     = false
}

variable "kosmos_control_cluster" {
  description = "The control cluster's own network settings."
  type = object({
    cni              = optional(string, "calico")
    default_nic      = optional(string, "*")
    network_type     = optional(string, "gateway")
    ip_family        = optional(string, "ipv4")
    global_cidrs_map = optional(map(string), {})
  })
  default = {}
}

variable "kosmos_clusters" {
  description = "The members by name. inner_kubeconfig is how the control cluster's pods reach one, if not as this machine does."
  type = map(object({
    kubeconfig       = string
    context          = optional(string)
    inner_kubeconfig = optional(string)
    cni              = optional(string, "calico")
    default_nic      = optional(string, "*")
    network_type     = optional(string, "gateway")
    ip_family        = optional(string, "ipv4")
    global_cidrs_map = optional(map(string), {})
    enable_link      = optional(bool, true)
    enable_tree      = optional(bool, true)
  }))
  default = {}

  validation {
    loop          = keys(kosmos_clusters)
    at            = [item]
    condition     = item != "kosmos-control-cluster" && match(item, "[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")
    error_message = "\"${item}\" cannot name a member. Use lower-case letters, digits and dashes; kosmos-control-cluster is taken."
  }

  validation {
    loop          = _kosmos_all
    at            = [item.key, "network_type"]
    condition     = contains(["gateway", "p2p"], item.value.network_type)
    error_message = "The network_type of ${item.key} must be gateway or p2p."
  }

  validation {
    loop          = _kosmos_all
    at            = [item.key, "ip_family"]
    condition     = contains(["ipv4", "ipv6", "all"], item.value.ip_family)
    error_message = "The ip_family of ${item.key} must be ipv4, ipv6 or all."
  }

  validation {
    loop = flatten([for name, cluster in _kosmos_all : [for own, global in cluster.global_cidrs_map : { name = name, own = own, global = global }]])
    at   = [item.name, "global_cidrs_map", item.own]
    condition = can(cidrhost(item.own, 0)) && can(cidrhost(item.global, 0)) && (
      basename(item.own) == basename(item.global) && strcontains(item.own, ":") == strcontains(item.global, ":")
    )
    error_message = "The global_cidrs_map of ${item.name} maps ${item.own} to ${item.global}. Both must be CIDRs of one family and size."
  }
}

variable "_kosmos_all" {
  default = merge(kosmos_clusters, { kosmos-control-cluster = merge(kosmos_control_cluster, {
    kubeconfig = kosmos_control_kubeconfig, context = null, inner_kubeconfig = null, enable_link = true, enable_tree = false
  }) })
}

variable "_kosmos_images" {
  default = { for name, pin in kosmos_images : name => (
    pin != null && search(pin, "[/:@]") ? pin : "${trimsuffix(kosmos_image_registry, "/")}/${name}:${coalesce(pin, kosmos_image_version)}"
  ) }
}

# The operator starts these itself, from each Cluster's imageRepository. An offline site needs them too.
variable "_kosmos_repository" {
  default = dirname([for name in ["agent", "controller-manager", "elector", "proxy"] :
    image("${trimsuffix(kosmos_image_registry, "/")}/clusterlink-${name}:${kosmos_image_version}")
  ][0])
}

# reach is how this machine gets to a cluster. For the control cluster that is the play's own way.
variable "_kosmos_linked" {
  default = { for name, cluster in _kosmos_all : name => merge(cluster, {
    reach = { kubeconfig = try(kosmos_clusters[name].kubeconfig, null), context = cluster.context }
  }) if cluster.enable_link }
}

# The elector is left out: one of its two pods waits for a second node.
variable "_kosmos_link_workloads" {
  default = flatten([for cluster in _kosmos_linked : [
    merge(cluster.reach, { kind = "Deployment", name = "clusterlink-controller-manager" }),
    merge(cluster.reach, { kind = "DaemonSet", name = "clusterlink-agent" }),
  ]])
}

# Each linked cluster's pod and service ranges: as Kosmos has found them, or until then as kubeadm was told.
variable "_kosmos_ranges" {
  default = { for name, config in zipmap(keys(_kosmos_linked), kosmos_kubeadm_configs.results[*].resources) : name => [
    for range in flatten([for status, setting in { podCIDRs = "podSubnet", serviceCIDRs = "serviceSubnet" } : try(
      [for joined in kosmos_joined.resources : joined if joined.metadata.name == name][0].status.clusterLinkStatus[status],
      compact(split(",", yamldecode(config[0].data.ClusterConfiguration).networking[setting])),
      []
    )]) : trimspace(range) if contains(["all", strcontains(range, ":") ? "ipv6" : "ipv4"], _kosmos_linked[name].ip_family)
  ] }
}

# Other clusters see a range under its global name. With p2p, the map holds each node's range instead.
variable "_kosmos_global_ranges" {
  default = { for name, ranges in _kosmos_ranges : name => flatten([for range in ranges : coalescelist([
    for own, global in _kosmos_linked[name].global_cidrs_map : global
    if own == range || _kosmos_linked[name].network_type == "p2p" && ipoverlap(own, range)
  ], [range])]) }
}

variable "_kosmos_overlaps" {
  default = distinct(flatten([for name, ranges in _kosmos_global_ranges : [for range in ranges : [for other in keys(_kosmos_ranges) : [
    for taken in distinct(concat(_kosmos_ranges[other], _kosmos_global_ranges[other])) :
    "${range} of ${name} overlaps ${taken} of ${other}." if other != name && ipoverlap(range, taken)
  ]]]]))
}

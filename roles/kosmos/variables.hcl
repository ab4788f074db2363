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

type "kosmos_network" {
  is = object({
    cni              = optional(string, "calico")
    default_nic      = optional(string, "*")
    network_type     = optional(string, "gateway")
    ip_family        = optional(string, "ipv4")
    global_cidrs_map = optional(map(string), {})
  })
}

variable "kosmos_control_cluster" {
  description = "The control cluster's own network settings."
  type        = kosmos_network
  default     = {}
}

variable "kosmos_clusters" {
  description = "The members by name. inner_kubeconfig is how the control cluster's pods reach one, if not as this machine does."
  type = map(merge(kosmos_network, object({
    kubeconfig       = string
    context          = optional(string)
    inner_kubeconfig = optional(string)
    enable_link      = optional(bool, true)
    enable_tree      = optional(bool, true)
  })))
  default = {}

  validation {
    loop          = keys(kosmos_clusters)
    at            = [item]
    condition     = item != "kosmos-control-cluster" && match(item, "[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")
    error_message = "\"${item}\" cannot name a member. Use lower-case letters, digits and dashes; kosmos-control-cluster is taken."
  }

  validation {
    loop          = local.clusters
    at            = [item.key, "network_type"]
    condition     = contains(["gateway", "p2p"], item.value.network_type)
    error_message = "The network_type of ${item.key} must be gateway or p2p."
  }

  validation {
    loop          = local.clusters
    at            = [item.key, "ip_family"]
    condition     = contains(["ipv4", "ipv6", "all"], item.value.ip_family)
    error_message = "The ip_family of ${item.key} must be ipv4, ipv6 or all."
  }

  validation {
    loop = flatten([for name, cluster in local.clusters : [
      for own, global in cluster.global_cidrs_map : { name = name, own = own, global = global }
    ]])
    at = [item.name, "global_cidrs_map", item.own]
    condition = can(cidrhost(item.own, 0)) && can(cidrhost(item.global, 0)) && (
      basename(item.own) == basename(item.global) && strcontains(item.own, ":") == strcontains(item.global, ":")
    )
    error_message = "The global_cidrs_map of ${item.name} maps ${item.own} to ${item.global}. Both must be CIDRs of one family and size."
  }
}

locals {
  clusters = merge(kosmos_clusters, { kosmos-control-cluster = merge(kosmos_control_cluster, {
    kubeconfig = kosmos_control_kubeconfig, context = null, inner_kubeconfig = null, enable_link = true, enable_tree = false
  }) })

  images = { for name, pin in kosmos_images : name => (
    pin != null && search(pin, "[/:@]") ? pin : "${trimsuffix(kosmos_image_registry, "/")}/${name}:${coalesce(pin, kosmos_image_version)}"
  ) }

  # The operator starts these itself, from each Cluster's imageRepository. An offline site needs them too.
  repository = dirname([for name in ["agent", "controller-manager", "elector", "proxy"] :
    image("${trimsuffix(kosmos_image_registry, "/")}/clusterlink-${name}:${kosmos_image_version}")
  ][0])
}

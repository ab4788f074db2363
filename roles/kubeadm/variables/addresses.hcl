# The addresses of pods, Services and hosts.

variable "kube_pods_subnet" {
  description = "The pods' addresses; two, with a comma, for both families."
  type        = string
  default     = "10.233.64.0/18"

  validation {
    loop          = product(split(",", kube_pods_subnet), split(",", kube_service_addresses))
    condition     = try(!ipoverlap(item[0], item[1]), false) && strcontains(item[0], "/") && strcontains(item[1], "/")
    error_message = "kube_pods_subnet (${item[0]}) and kube_service_addresses (${item[1]}) must be CIDRs that do not overlap."
  }
}

variable "kube_service_addresses" {
  description = "The Services' addresses."
  type        = string
  default     = "10.233.0.0/18"
}

variable "ipv4_stack" {
  description = "Give pods and Services IPv4 addresses."
  type        = bool
  default     = true

  validation {
    condition     = ipv4_stack || ipv6_stack
    error_message = "Turn on ipv4_stack, ipv6_stack or both."
  }
}

variable "ipv6_stack" {
  description = "Give pods and Services IPv6 addresses. A host's own is ip6, or else its default one."
  type        = bool
  default     = enable_dual_stack_networks
}

variable "enable_dual_stack_networks" {
  description = "The older name of ipv6_stack."
  type        = bool
  default     = false
}

variable "kube_pods_subnet_ipv6" {
  description = "The pods' addresses with ipv6_stack."
  type        = string
  default     = "fd85:ee78:d8a6:8607::1:0000/112"

  validation {
    condition     = !ipv6_stack || try(iprange(kube_pods_subnet_ipv6).ipv6 && !ipoverlap(kube_pods_subnet_ipv6, kube_service_addresses_ipv6), false)
    error_message = "kube_pods_subnet_ipv6 and kube_service_addresses_ipv6 must be IPv6 CIDRs that do not overlap."
  }
}

variable "kube_service_addresses_ipv6" {
  description = "The Services' addresses with ipv6_stack."
  type        = string
  default     = "fd85:ee78:d8a6:8607::1000/116"
}

variable "kube_network_node_prefix" {
  description = "The prefix length of each node's IPv4 range for pods."
  type        = number
  default     = 24
}

variable "kube_network_node_prefix_ipv6" {
  description = "The same for IPv6. By default 120 with ipv6_stack."
  type        = number
  default     = ipv6_stack ? 120 : null
}

variable "dns_domain" {
  description = "The cluster's DNS domain."
  type        = string
  default     = cluster_name
}

locals {
  # kube_pods_subnet and kube_service_addresses may each hold both families themselves.
  pod_subnets = concat(
    ipv4_stack ? split(",", kube_pods_subnet) : [],
    ipv6_stack && !(ipv4_stack && strcontains(kube_pods_subnet, ":")) ? [kube_pods_subnet_ipv6] : [],
  )
  service_subnets = concat(
    ipv4_stack ? split(",", kube_service_addresses) : [],
    ipv6_stack && !(ipv4_stack && strcontains(kube_service_addresses, ":")) ? [kube_service_addresses_ipv6] : [],
  )
  has_ipv4 = anytrue([for subnet in local.pod_subnets : !strcontains(subnet, ":")])
  has_ipv6 = anytrue([for subnet in local.pod_subnets : strcontains(subnet, ":")])

  address6 = try(ip6, ansible_default_ipv6.address)
  address  = ipv4_stack ? try(ip, ansible_default_ipv4.address) : local.address6
  # With one family and no address in the inventory, kubeadm and the kubelet choose.
  chosen_address = ipv4_stack ? try(ip, null) : local.address6
  node_ip        = ipv4_stack && ipv6_stack ? "${local.address},${local.address6}" : local.chosen_address
}

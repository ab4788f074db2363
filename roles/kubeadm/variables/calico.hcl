# kube_network_plugin: calico, through upstream's chart of its operator.

variable "calico_version" {
  description = "The chart's version."
  type        = string
  default     = "3.31.7"

  validation {
    condition     = local.plugin != "calico" || version(trimprefix(calico_version, "v"), "3.32", "<")
    error_message = "From 3.32 on, Calico's CRDs are in a chart of their own, which runner does not install. Stay with 3.31, or set kube_network_plugin: none and install both charts yourself."
  }
}

variable "calico_chart_repo_url" {
  description = "The chart's repository."
  type        = string
  default     = "https://docs.tigera.io/calico/charts"
}

variable "calico_chart" {
  description = "Instead of that: a folder or archive on the control machine, an archive's URL, or oci://…."
  type        = string
  default     = null
}

variable "calico_extra_values" {
  description = "The chart's own values, merged over what the role sets."
  type        = map(any)
  default     = {}
}

variable "calico_network_backend" {
  description = "vxlan, or bird for BGP."
  type        = string
  default     = "vxlan"

  validation {
    condition     = local.plugin != "calico" || calico_network_backend == "bird" || calico_network_backend == "vxlan" && calico_vxlan_mode != "Never"
    error_message = "Choose bird, or vxlan with a calico_vxlan_mode other than Never."
  }

  validation {
    condition     = local.plugin != "calico" || calico_ipip_mode == "Never" || calico_vxlan_mode == "Never"
    error_message = "IP-in-IP and VXLAN exclude each other: set calico_ipip_mode or calico_vxlan_mode to Never."
  }
}

variable "calico_vxlan_mode" {
  description = "When IPv4 goes through VXLAN: Always, CrossSubnet or Never."
  type        = string
  default     = "Always"

  validation {
    condition     = contains(["Always", "CrossSubnet", "Never"], calico_vxlan_mode)
    error_message = "Choose Always, CrossSubnet or Never."
  }
}

variable "calico_vxlan_mode_ipv6" {
  description = "The same for IPv6."
  type        = string
  default     = "Always"

  validation {
    condition     = contains(["Always", "CrossSubnet", "Never"], calico_vxlan_mode_ipv6)
    error_message = "Choose Always, CrossSubnet or Never."
  }
}

variable "calico_ipip_mode" {
  description = "The same for IP-in-IP."
  type        = string
  default     = "Never"

  validation {
    condition     = contains(["Always", "CrossSubnet", "Never"], calico_ipip_mode)
    error_message = "Choose Always, CrossSubnet or Never."
  }
}

variable "calico_pool_blocksize" {
  description = "The prefix length of the blocks that nodes take from the IPv4 pool."
  type        = number
  default     = 26
}

variable "calico_pool_blocksize_ipv6" {
  description = "The same for IPv6."
  type        = number
  default     = 122
}

variable "calico_mtu" {
  description = "The pods' MTU; by default Calico finds it."
  type        = number
  default     = null
}

variable "nat_outgoing" {
  description = "Masquerade IPv4 that leaves the cluster."
  type        = bool
  default     = true
}

variable "nat_outgoing_ipv6" {
  description = "The same for IPv6."
  type        = bool
  default     = false
}

locals {
  calico_tag = "v${trimprefix(calico_version, "v")}"
  # The operator makes these pods, so no manifest names their images.
  calico_images = [for name in ["node", "cni", "kube-controllers", "typha"] : image("quay.io/calico/${name}:${local.calico_tag}")]

  vxlan = { Always = "VXLAN", CrossSubnet = "VXLANCrossSubnet", Never = "None" }
  calico_pools = [for pool in [{
    cidr          = local.pod_subnet4
    blockSize     = calico_pool_blocksize
    natOutgoing   = nat_outgoing ? "Enabled" : "Disabled"
    encapsulation = lookup({ Always = "IPIP", CrossSubnet = "IPIPCrossSubnet" }, calico_ipip_mode, local.vxlan[calico_vxlan_mode])
    }, {
    cidr          = local.pod_subnet6
    blockSize     = calico_pool_blocksize_ipv6
    natOutgoing   = nat_outgoing_ipv6 ? "Enabled" : "Disabled"
    encapsulation = local.vxlan[calico_vxlan_mode_ipv6]
  }] : pool if pool.cidr != ""]

  calico = {
    name      = "calico"
    namespace = "tigera-operator"
    source    = calico_chart
    repo_url  = calico_chart_repo_url
    chart     = "tigera-operator"
    version   = local.calico_tag
    values = deepmerge({
      apiServer = { enabled = false }
      goldmane  = { enabled = false }
      whisker   = { enabled = false }
      installation = {
        registry         = "${dirname(dirname(local.calico_images[0]))}/"
        imagePullSecrets = _pull_secrets
        flexVolumePath   = "None"
        cni              = { type = "Calico", binDir = kube_cni_bin_dir }
        calicoNetwork = prune({
          bgp                        = calico_network_backend == "bird" ? "Enabled" : "Disabled"
          mtu                        = calico_mtu
          ipPools                    = local.calico_pools
          linuxDataplane             = kube_proxy_mode == "nftables" ? "Nftables" : "Iptables"
          nodeAddressAutodetectionV4 = local.has_ipv4 ? { kubernetes = "NodeInternalIP" } : null
          nodeAddressAutodetectionV6 = local.has_ipv6 ? { kubernetes = "NodeInternalIP" } : null
        })
      }
    }, calico_extra_values)
  }
}

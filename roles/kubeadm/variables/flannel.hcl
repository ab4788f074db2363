# kube_network_plugin: flannel, through upstream's chart.

variable "flannel_version" {
  description = "The chart's version."
  type        = string
  default     = "0.28.4"
}

variable "flannel_chart_repo_url" {
  description = "The chart's repository."
  type        = string
  default     = "https://flannel-io.github.io/flannel"
}

variable "flannel_chart" {
  description = "Instead of that: a folder or archive on the control machine, an archive's URL, or oci://…."
  type        = string
  default     = null
}

variable "flannel_extra_values" {
  description = "The chart's own values, merged over what the role sets."
  type        = map(any)
  default     = {}
}

variable "flannel_backend_type" {
  description = "vxlan, host-gw or wireguard."
  type        = string
  default     = "vxlan"

  validation {
    condition     = contains(["vxlan", "host-gw", "wireguard"], flannel_backend_type)
    error_message = "Choose vxlan, host-gw or wireguard."
  }
}

variable "flannel_vxlan_vni" {
  description = "VXLAN's network id."
  type        = number
  default     = 1
}

variable "flannel_vxlan_port" {
  description = "VXLAN's port."
  type        = number
  default     = 8472
}

variable "flannel_vxlan_direct_routing" {
  description = "Route without a tunnel between hosts of one subnet."
  type        = bool
  default     = false
}

variable "flannel_interface" {
  description = "The interface for traffic between hosts; by default that of the default route."
  type        = string
  default     = null
}

variable "flannel_interface_regexp" {
  description = "The same, as a pattern for its name or address."
  type        = string
  default     = null
}

locals {
  flannel = {
    name      = "flannel"
    namespace = "kube-flannel"
    source    = flannel_chart
    repo_url  = flannel_chart_repo_url
    chart     = "flannel"
    version   = "v${trimprefix(flannel_version, "v")}"
    values = deepmerge({
      podCidr   = local.pod_subnet4
      podCidrv6 = local.pod_subnet6
      flannel = merge({
        backend        = flannel_backend_type
        cniBinDir      = kube_cni_bin_dir
        enableNFTables = kube_proxy_mode == "nftables"
        args = compact([
          "--ip-masq", "--kube-subnet-mgr",
          flannel_interface == null ? "" : "--iface=${flannel_interface}",
          # Kubespray puts the pattern between double quotes in YAML, so inventories double its backslashes.
          flannel_interface_regexp == null ? "" : "--iface-regex=${replace(flannel_interface_regexp, "\\\\", "\\")}",
        ])
        }, flannel_backend_type != "vxlan" ? {} : {
        vni           = flannel_vxlan_vni
        backendPort   = flannel_vxlan_port
        directRouting = flannel_vxlan_direct_routing
      })
    }, flannel_extra_values)
  }
}

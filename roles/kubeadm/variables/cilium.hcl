# kube_network_plugin: cilium, through upstream's chart.

variable "cilium_version" {
  description = "The chart's version."
  type        = string
  default     = "1.19.6"
}

variable "cilium_chart_repo_url" {
  description = "The chart's repository."
  type        = string
  default     = "https://helm.cilium.io"
}

variable "cilium_chart" {
  description = "Instead of that: a folder or archive on the control machine, an archive's URL, or oci://…."
  type        = string
  default     = null
}

variable "cilium_extra_values" {
  description = "The chart's own values, merged over what the role sets."
  type        = map(any)
  default     = {}
}

variable "cilium_kube_proxy_replacement" {
  description = "Cilium does kube-proxy's work, and kube-proxy is not installed."
  type        = any
  default     = false
}

variable "cilium_tunnel_mode" {
  description = "vxlan or geneve; or disabled, for hosts that route the pods' addresses themselves."
  type        = string
  default     = "vxlan"

  validation {
    condition     = contains(["vxlan", "geneve", "disabled"], cilium_tunnel_mode)
    error_message = "Choose vxlan, geneve or disabled."
  }
}

variable "cilium_auto_direct_node_routes" {
  description = "With no tunnel, Cilium makes those routes between hosts of one subnet."
  type        = bool
  default     = false
}

variable "cilium_native_routing_cidr" {
  description = "With no tunnel, the addresses that are reached without masquerading; by default the pods'."
  type        = string
  default     = ""
}

variable "cilium_ipam_mode" {
  description = "Who gives nodes their ranges: cluster-pool (Cilium) or kubernetes."
  type        = string
  default     = "cluster-pool"
}

variable "cilium_mtu" {
  description = "The pods' MTU; with 0 Cilium finds it."
  type        = number
  default     = 0
}

variable "cilium_operator_replicas" {
  description = "How many operators run; by default 2, or 1 on a single node."
  type        = number
  default     = min(2, length(groups.k8s_cluster))
}

variable "cilium_enable_hubble" {
  description = "Run Hubble and its relay."
  type        = bool
  default     = false
}

locals {
  cilium_native = cilium_tunnel_mode == "disabled"
  cilium_api    = local.balanced ? ["127.0.0.1", kube_apiserver_port] : regex("^\\[?(.*?)\\]?(?::(\\d+))?$", local.endpoint)

  cilium = {
    name      = "cilium"
    namespace = "kube-system"
    source    = cilium_chart
    repo_url  = cilium_chart_repo_url
    chart     = "cilium"
    version   = trimprefix(cilium_version, "v")
    values = deepmerge({
      MTU                  = cilium_mtu
      ipv4                 = { enabled = local.has_ipv4 }
      ipv6                 = { enabled = local.has_ipv6 }
      cni                  = { binPath = kube_cni_bin_dir }
      operator             = { replicas = cilium_operator_replicas, rollOutPods = true }
      hubble               = { enabled = cilium_enable_hubble, relay = { enabled = cilium_enable_hubble }, peerService = { clusterDomain = dns_domain } }
      rollOutCiliumPods    = true
      kubeProxyReplacement = local.cilium_replaces_proxy
      ipam = { mode = cilium_ipam_mode, operator = {
        clusterPoolIPv4PodCIDRList = compact([local.pod_subnet4])
        clusterPoolIPv6PodCIDRList = compact([local.pod_subnet6])
        clusterPoolIPv4MaskSize    = kube_network_node_prefix
        clusterPoolIPv6MaskSize    = coalesce(kube_network_node_prefix_ipv6, 120)
      } }
      }, !local.cilium_native ? { tunnelProtocol = cilium_tunnel_mode } : {
      routingMode                                = "native"
      autoDirectNodeRoutes                       = cilium_auto_direct_node_routes
      ipv4NativeRoutingCIDR                      = cilium_native_routing_cidr == "" ? local.pod_subnet4 : cilium_native_routing_cidr
      ipv6NativeRoutingCIDR                      = local.pod_subnet6
      }, !local.cilium_replaces_proxy ? {} : {
      k8sServiceHost = local.cilium_api[0]
      k8sServicePort = tostring(coalesce(local.cilium_api[1], kube_apiserver_port))
    }, cilium_extra_values)
  }
}

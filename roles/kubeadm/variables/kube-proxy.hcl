# kube-proxy.

variable "kube_proxy_mode" {
  description = "iptables, ipvs or nftables."
  type        = string
  default     = "iptables"

  validation {
    condition     = contains(["iptables", "ipvs", "nftables"], kube_proxy_mode)
    error_message = "Choose iptables, ipvs or nftables."
  }
}

variable "kube_proxy_strict_arp" {
  description = "With ipvs, answer ARP only for the own addresses."
  type        = bool
  default     = false
}

variable "kube_proxy_remove" {
  description = "Do not install kube-proxy."
  type        = bool
  default     = false
}

variable "kube_proxy_scheduler" {
  description = "With ipvs, how a connection's pod is chosen; by default rr."
  type        = string
  default     = null
}

variable "kube_proxy_masquerade_all" {
  description = "Masquerade all traffic to Services."
  type        = bool
  default     = false
}

variable "kube_proxy_feature_gates" {
  description = "kube-proxy's feature gates, instead of kube_feature_gates."
  type        = list(string)
  default     = []

  validation {
    loop          = kube_proxy_feature_gates
    condition     = match(item, "(?i)\\w+=(true|false)$")
    error_message = "Write a feature gate as Name=true or Name=false, not as ${item}."
  }
}

locals {
  cilium_replaces_proxy = local.plugin == "cilium" && (cilium_kube_proxy_replacement == "strict" || bool(cilium_kube_proxy_replacement))
  without_proxy         = kube_proxy_remove || local.cilium_replaces_proxy

  proxy_gates = length(kube_proxy_feature_gates) > 0 ? kube_proxy_feature_gates : kube_feature_gates
  proxy_settings = prune({
    mode         = kube_proxy_mode
    ipvs         = prune({ strictARP = kube_proxy_strict_arp, scheduler = kube_proxy_scheduler })
    featureGates = { for gate in local.proxy_gates : split("=", gate)[0] => bool(split("=", gate)[1]) }

    (kube_proxy_mode == "nftables" ? "nftables" : "iptables") = kube_proxy_masquerade_all ? { masqueradeAll = true } : null
  })
}

# The kubelet and its Node. These may differ from host to host.

variable "node_labels" {
  description = "Labels for the host's Node. One that you take out stays there, unless you set it to null."
  type        = map(any)
  default     = {}
}

variable "node_taints" {
  description = "Taints for the host's Node, as key=value:NoSchedule. key- removes one."
  type        = list(string)
  default     = []
}

variable "kubelet_feature_gates" {
  description = "The kubelet's feature gates, instead of kube_feature_gates."
  type        = list(string)
  default     = []

  validation {
    loop          = kubelet_feature_gates
    condition     = match(item, "(?i)\\w+=(true|false)$")
    error_message = "Write a feature gate as Name=true or Name=false, not as ${item}."
  }
}

variable "kubelet_max_pods" {
  description = "The most pods on the node; Kubernetes' default is 110."
  type        = number
  default     = null
}

variable "kubelet_fail_swap_on" {
  description = "With false, the host keeps its swap."
  type        = bool
  default     = true
}

variable "kubelet_swap_behavior" {
  description = "How pods may use that swap."
  type        = string
  default     = "LimitedSwap"
}

variable "kubelet_config_extra_args" {
  description = "More fields of the KubeletConfiguration."
  type        = map(any)
  default     = {}
}

variable "kubelet_custom_flags" {
  description = "More flags for the kubelet, as --name=value."
  type        = list(string)
  default     = []

  validation {
    loop          = kubelet_custom_flags
    condition     = match(item, "--[a-z0-9-]+([= ]\\S+)?$")
    error_message = "Write one flag in each item, as --name=value, not as ${item}."
  }
}

locals {
  kubelet_gates = length(kubelet_feature_gates) > 0 ? kubelet_feature_gates : kube_feature_gates

  # The cluster has one KubeletConfiguration, so what may differ between hosts is a patch to it.
  kubelet_settings = deepmerge(prune(merge(local.reserved, {
    featureGates    = { for gate in local.kubelet_gates : split("=", gate)[0] => bool(split("=", gate)[1]) }
    maxPods         = kubelet_max_pods
    failSwapOn      = kubelet_fail_swap_on ? null : false
    memorySwap      = kubelet_fail_swap_on ? null : { swapBehavior = kubelet_swap_behavior }
    tlsMinVersion   = tls_min_version
    tlsCipherSuites = tls_cipher_suites
  })), kubelet_config_extra_args)
  kubelet_patch = deepmerge(local.kubelet_settings, {
    for key, value in kubeadm_config.KubeletConfiguration : key => value if contains(keys(local.kubelet_settings), key)
  })

  own_kind         = inventory_hostname == groups.kube_control_plane[0] && try(kubeadm_kind, "") != "join" ? "InitConfiguration" : "JoinConfiguration"
  own_kubelet_args = try(coalesce(kubeadm_config[local.own_kind].nodeRegistration.kubeletExtraArgs), [])
  kubelet_flags = concat(
    local.node_ip == null ? [] : [{ name = "node-ip", value = local.node_ip }],
    [for flag in kubelet_custom_flags : { name = regex("^--([a-z0-9-]+)", flag)[0], value = try(regex("[= ](.+)$", flag)[0], "true") }],
  )
  kubelet_args = concat([for flag in local.kubelet_flags : flag if !contains(local.own_kubelet_args[*].name, flag.name)], local.own_kubelet_args)
}

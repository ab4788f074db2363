# The pod network.

variable "kube_network_plugin" {
  description = "flannel, calico, cilium or custom_cni. With none or cni, the network is yours to install. Unset, it is too, with a warning."
  type        = string
  default     = null

  validation {
    condition     = kube_cni_manifest != null || contains(concat(local.plugins, ["none", "cni"]), local.plugin_name)
    error_message = "runner cannot install ${local.plugin_name}, so a new cluster gets no pod network. Choose one of ${join(", ", local.plugins)}, or set kube_cni_manifest."
    warning       = true
  }

  validation {
    condition     = local.plugin != "custom_cni" || length(custom_cni_manifests) > 0 || custom_cni_chart_release_name != ""
    error_message = "custom_cni needs custom_cni_manifests, or custom_cni_chart_release_name and its kin."
  }
}

variable "custom_cni_manifests" {
  description = "With custom_cni, manifests on the control machine."
  type        = list(string)
  default     = []
}

variable "custom_cni_chart_release_name" {
  description = "With custom_cni, the name of a chart's release."
  type        = string
  default     = ""
}

variable "custom_cni_chart_namespace" {
  description = "Its namespace."
  type        = string
  default     = "kube-system"
}

variable "custom_cni_chart_repository_url" {
  description = "Its repository."
  type        = string
  default     = ""
}

variable "custom_cni_chart_repository_name" {
  description = "The name by which custom_cni_chart_ref refers to that repository."
  type        = string
  default     = ""
}

variable "custom_cni_chart_ref" {
  description = "The chart, such as cilium/cilium."
  type        = string
  default     = ""
}

variable "custom_cni_chart_version" {
  description = "Its version."
  type        = string
  default     = ""
}

variable "custom_cni_chart_values" {
  description = "Its values."
  type        = map(any)
  default     = {}
}

locals {
  plugins     = ["flannel", "calico", "cilium", "custom_cni"]
  plugin_name = kube_network_plugin == null ? "none" : kube_network_plugin
  plugin      = kube_cni_manifest == null && contains(local.plugins, local.plugin_name) ? local.plugin_name : null

  cni_conf_dir = try(kube_cni_conf_dir, "/etc/cni/net.d")

  pod_subnet4 = try([for subnet in local.pod_subnets : subnet if !strcontains(subnet, ":")][0], "")
  pod_subnet6 = try([for subnet in local.pod_subnets : subnet if strcontains(subnet, ":")][0], "")

  custom_cni = {
    name      = custom_cni_chart_release_name
    namespace = custom_cni_chart_namespace
    source    = custom_cni_chart_repository_url == "" ? custom_cni_chart_ref : null
    repo_url  = custom_cni_chart_repository_url
    chart     = custom_cni_chart_repository_name == "" ? custom_cni_chart_ref : trimprefix(custom_cni_chart_ref, "${custom_cni_chart_repository_name}/")
    version   = custom_cni_chart_version == "" ? null : custom_cni_chart_version
    values    = custom_cni_chart_values
  }

  release = (local.plugin == "flannel" ? local.flannel : local.plugin == "calico" ? local.calico :
  local.plugin == "cilium" ? local.cilium : local.custom_cni)
}

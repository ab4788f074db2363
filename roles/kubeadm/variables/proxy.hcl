# The proxy through which hosts download packages, programs and images.

variable "http_proxy" {
  description = "The proxy for http."
  type        = string
  default     = ""
  sensitive   = true
}

variable "https_proxy" {
  description = "The proxy for https."
  type        = string
  default     = ""
  sensitive   = true
}

variable "no_proxy" {
  description = "What is reached directly, with commas. By default the cluster's own hosts, subnets and names."
  type        = string
  default     = join(",", local.no_proxy)
}

variable "additional_no_proxy" {
  description = "More for that default, with commas."
  type        = string
  default     = ""
}

variable "additional_no_proxy_list" {
  description = "The same as a list."
  type        = list(string)
  default     = split(",", additional_no_proxy)
}

variable "no_proxy_exclude_workers" {
  description = "Leave the workers out of that default, so that a new one changes no other host."
  type        = bool
  default     = false
}

variable "skip_http_proxy_on_os_packages" {
  description = "Install packages without the proxy."
  type        = bool
  default     = false
}

locals {
  no_proxy = distinct(compact(flatten([
    try(loadbalancer_apiserver.address, ""), kube_vip_enabled ? try(coalesce(kube_vip_address), "") : "",
    [for name in no_proxy_exclude_workers ? groups.kube_control_plane : groups.k8s_cluster :
    [try(hostvars[name].access_ip, hostvars[name].ip, hostvars[name].ansible_host, ""), name, "${name}.${dns_domain}"]],
    additional_no_proxy_list, "127.0.0.1", "localhost", local.service_subnets, local.pod_subnets, "svc", "svc.${dns_domain}",
  ])))

  proxies = prune({ http_proxy = http_proxy, https_proxy = https_proxy })
  proxy_environment = length(local.proxies) == 0 ? {} : merge([
    for name, value in merge(local.proxies, { no_proxy = no_proxy }) : { (name) = value, (upper(name)) = value }
  ]...)
}

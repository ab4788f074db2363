# A DNS cache on each node.

variable "enable_nodelocaldns" {
  description = "Pods ask a DNS cache on their own node."
  type        = bool
  default     = false
}

variable "nodelocaldns_ip" {
  description = "The address of that cache."
  type        = string
  default     = "169.254.25.10"
}

variable "nodelocaldns_health_port" {
  description = "The port of its health check."
  type        = number
  default     = 9254
}

variable "nodelocaldns_prometheus_port" {
  description = "The port of its metrics."
  type        = number
  default     = 9253
}

variable "nodelocaldns_image_repo" {
  description = "Its image."
  type        = string
  default     = "${kube_image_repo}/dns/k8s-dns-node-cache"
}

variable "nodelocaldns_image_tag" {
  description = "Its tag."
  type        = string
  default     = "1.25.0"
}

variable "nodelocaldns_external_zones" {
  description = "Zones that the cache asks other servers for."
  type        = list(object({ zones = list(string), nameservers = list(string), cache = optional(number, 30), rewrite = optional(list(string), []) }))
  default     = []
}

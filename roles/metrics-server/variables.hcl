variable "metrics_server_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "metrics_server_version" {
  description = "The version, with or without the v. The role is written for 0.8."
  type        = string
  default     = "0.8.1"

  validation {
    condition     = match(metrics_server_version, "v?0\\.8\\.\\d+")
    error_message = "This role is written for metrics-server 0.8, and other versions may need other objects. For only another image, set metrics_server_image_tag."
  }
}

variable "metrics_server_image_repo" {
  description = "The image."
  type        = string
  default     = "${kube_image_repo}/metrics-server/metrics-server"
}

variable "metrics_server_image_tag" {
  description = "Its tag."
  type        = string
  default     = "v${trimprefix(metrics_server_version, "v")}"
}

variable "kube_image_repo" {
  description = "Takes the place of registry.k8s.io."
  type        = string
  default     = "registry.k8s.io"
}

variable "k8s_image_pull_policy" {
  description = "The image's pull policy."
  type        = string
  default     = null
}

variable "metrics_server_container_port" {
  description = "The port that it serves on."
  type        = number
  default     = 10250
}

variable "metrics_server_host_network" {
  description = "Run in the node's network."
  type        = bool
  default     = false

  validation {
    condition     = !metrics_server_host_network || metrics_server_container_port != 10250
    error_message = "In the node's network, port 10250 is the kubelet's. Set metrics_server_container_port to another, such as 4443."
  }
}

variable "metrics_server_kubelet_insecure_tls" {
  description = "Do not check the kubelets' certificates."
  type        = bool
  default     = true
}

variable "metrics_server_kubelet_preferred_address_types" {
  description = "Which of a node's addresses to try, in order."
  type        = string
  default     = "InternalIP,ExternalIP,Hostname"
}

variable "metrics_server_metric_resolution" {
  description = "How often metrics are collected; at least 10s."
  type        = string
  default     = "15s"

  validation {
    condition     = search(metrics_server_metric_resolution, "[smh]$") && try(seconds(metrics_server_metric_resolution), 0) >= 10
    error_message = "metrics-server needs a duration of at least 10s, with its unit."
  }
}

variable "metrics_server_limits_cpu" {
  description = "The CPU limit."
  type        = string
  default     = "100m"
}

variable "metrics_server_requests_cpu" {
  description = "The CPU request."
  type        = string
  default     = "100m"
}

variable "metrics_server_limits_memory" {
  description = "The memory limit."
  type        = string
  default     = "200Mi"
}

variable "metrics_server_requests_memory" {
  description = "The memory request."
  type        = string
  default     = "200Mi"
}

variable "metrics_server_replicas" {
  description = "With more than one, a disruption budget keeps one up."
  type        = number
  default     = 1
}

variable "metrics_server_extra_tolerations" {
  description = "Tolerations besides the control-plane taint's."
  type        = list(any)
  default     = []
}

variable "metrics_server_extra_affinity" {
  description = "Merged over the preference for different nodes."
  type        = map(any)
  default     = {}
}

variable "metrics_server_nodeselector" {
  description = "The nodes that it may run on."
  type        = map(string)
  default     = {}
}

variable "metrics_server_cpu" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metrics_server_cpu == null
    error_message = "This name is no longer read. Write metrics_server_requests_cpu and metrics_server_limits_cpu."
  }
}

variable "metrics_server_memory" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metrics_server_memory == null
    error_message = "This name is no longer read. Write metrics_server_requests_memory and metrics_server_limits_memory."
  }
}

variable "metrics_server_resizer" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = !bool(coalesce(metrics_server_resizer, false))
    error_message = local.no_resizer
  }

  validation {
    warning = true
    loop = [for name in formatlist("addon_resizer_%s", [
      "version", "image_repo", "image_tag", "digest_checksum", "limits_cpu", "limits_memory", "requests_cpu", "requests_memory",
    ]) : name if defined(hostvars[inventory_hostname][name])]
    condition     = false
    error_message = "The add-on resizer is gone, so ${item} has no effect."
  }
}

variable "metrics_server_memory_per_node" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metrics_server_memory_per_node == null
    error_message = local.no_resizer
  }
}

variable "metrics_server_min_cluster_size" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metrics_server_min_cluster_size == null
    error_message = local.no_resizer
  }
}

variable "metrics_server_digest_checksum" {
  description = "From older Kubesprays. It has no effect."
  default     = null

  validation {
    warning       = true
    condition     = metrics_server_digest_checksum == null
    error_message = "This name is not read, so the image is not pinned. Write metrics_server_image_tag: TAG@sha256:DIGEST."
  }
}

locals {
  no_resizer = "The add-on resizer is gone, so this name has no effect. Set metrics_server_requests_* and metrics_server_limits_* for the cluster's size."

  affinity = deepmerge({ podAntiAffinity = { preferredDuringSchedulingIgnoredDuringExecution = [{
    weight          = 100
    podAffinityTerm = { topologyKey = "kubernetes.io/hostname", labelSelector = { matchLabels = { k8s-app = "metrics-server" } } }
  }] } }, metrics_server_extra_affinity)
}

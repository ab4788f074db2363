# The resources of a node that pods do not get.

variable "kube_reserved" {
  description = "Keep resources from pods for the kubelet and containerd, and tell the kubelet their cgroup."
  type        = bool
  default     = false
}

variable "kube_cpu_reserved" {
  description = "CPU for them. With kube_reserved, by default 100m."
  type        = string
  default     = kube_reserved ? "100m" : null
}

variable "kube_memory_reserved" {
  description = "Memory for them. With kube_reserved, by default 256Mi."
  type        = string
  default     = kube_reserved ? "256Mi" : null
}

variable "kube_ephemeral_storage_reserved" {
  description = "Disk space for them. With kube_reserved, by default 500Mi."
  type        = string
  default     = kube_reserved ? "500Mi" : null
}

variable "kube_pid_reserved" {
  description = "Process ids for them. With kube_reserved, by default 1000."
  type        = string
  default     = kube_reserved ? "1000" : null
}

variable "system_reserved" {
  description = "Keep resources from pods for the system's own services, and tell the kubelet their cgroup."
  type        = bool
  default     = false
}

variable "system_cpu_reserved" {
  description = "CPU for them. With system_reserved, by default 500m."
  type        = string
  default     = system_reserved ? "500m" : null
}

variable "system_memory_reserved" {
  description = "Memory for them. With system_reserved, by default 512Mi."
  type        = string
  default     = system_reserved ? "512Mi" : null
}

variable "system_ephemeral_storage_reserved" {
  description = "Disk space for them. With system_reserved, by default 500Mi."
  type        = string
  default     = system_reserved ? "500Mi" : null
}

variable "system_pid_reserved" {
  description = "Process ids for them. With system_reserved, by default 1000."
  type        = string
  default     = system_reserved ? "1000" : null
}

variable "eviction_hard" {
  description = "The kubelet's thresholds for evicting pods, such as {memory.available: 200Mi}."
  type        = map(string)
  default     = {}
}

variable "kubelet_enforce_node_allocatable" {
  description = "Which limits the kubelet enforces, with commas: pods, kube-reserved, system-reserved."
  type        = string
  default     = ""
}

locals {
  reserved = {
    kubeReserved = prune({
      cpu = kube_cpu_reserved, memory = kube_memory_reserved, ephemeral-storage = kube_ephemeral_storage_reserved, pid = kube_pid_reserved
    })
    systemReserved = prune({
      cpu = system_cpu_reserved, memory = system_memory_reserved, ephemeral-storage = system_ephemeral_storage_reserved, pid = system_pid_reserved
    })
    kubeReservedCgroup     = kube_reserved ? "/kube.slice" : null
    systemReservedCgroup   = system_reserved ? "/system.slice" : null
    evictionHard           = eviction_hard
    enforceNodeAllocatable = regexall("[a-z-]+", kubelet_enforce_node_allocatable)
  }
}

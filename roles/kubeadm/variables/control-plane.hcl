# Flags and volumes of the API server, the controller manager and the scheduler.

variable "kube_feature_gates" {
  description = "Feature gates for every component that has no list of its own, as Name=true."
  type        = list(string)
  default     = []

  validation {
    loop          = kube_feature_gates
    condition     = match(item, "(?i)\\w+=(true|false)$")
    error_message = "Write a feature gate as Name=true or Name=false, not as ${item}."
  }
}

variable "kube_apiserver_feature_gates" {
  description = "The API server's own list."
  type        = list(string)
  default     = []

  validation {
    loop          = kube_apiserver_feature_gates
    condition     = match(item, "(?i)\\w+=(true|false)$")
    error_message = "Write a feature gate as Name=true or Name=false, not as ${item}."
  }
}

variable "kube_controller_feature_gates" {
  description = "The controller manager's own list."
  type        = list(string)
  default     = []

  validation {
    loop          = kube_controller_feature_gates
    condition     = match(item, "(?i)\\w+=(true|false)$")
    error_message = "Write a feature gate as Name=true or Name=false, not as ${item}."
  }
}

variable "kube_scheduler_feature_gates" {
  description = "The scheduler's own list."
  type        = list(string)
  default     = []

  validation {
    loop          = kube_scheduler_feature_gates
    condition     = match(item, "(?i)\\w+=(true|false)$")
    error_message = "Write a feature gate as Name=true or Name=false, not as ${item}."
  }
}

variable "kube_kubeadm_apiserver_extra_args" {
  description = "More flags for the API server, by name without the dashes."
  type        = map(string)
  default     = {}
}

variable "kube_kubeadm_controller_extra_args" {
  description = "The same for the controller manager."
  type        = map(string)
  default     = {}
}

variable "kube_kubeadm_scheduler_extra_args" {
  description = "The same for the scheduler."
  type        = map(string)
  default     = {}
}

variable "apiserver_extra_volumes" {
  description = "More volumes for the API server: a list with name, hostPath, mountPath, and readOnly or writable."
  type        = any
  default     = []
}

variable "controller_manager_extra_volumes" {
  description = "The same for the controller manager."
  type        = any
  default     = []
}

variable "scheduler_extra_volumes" {
  description = "The same for the scheduler."
  type        = any
  default     = []
}

variable "kube_apiserver_node_port_range" {
  description = "The ports for Services of type NodePort; Kubernetes' default is 30000-32767."
  type        = string
  default     = null
}

variable "tls_min_version" {
  description = "The oldest TLS that the control plane and the kubelets accept, such as VersionTLS12."
  type        = string
  default     = null
}

variable "tls_cipher_suites" {
  description = "The cipher suites that they accept."
  type        = list(string)
  default     = []
}

locals {
  tls_flags = { tls-min-version = tls_min_version, tls-cipher-suites = join(",", tls_cipher_suites) }

  components = {
    apiServer = {
      gates   = kube_apiserver_feature_gates
      extra   = kube_kubeadm_apiserver_extra_args
      volumes = concat(local.audit_volumes, local.oidc_volumes, [for volume in apiserver_extra_volumes : volume])
      flags = merge(local.audit_flags, local.oidc_flags, {
        encryption-provider-config = kube_encrypt_secret_data ? local.encryption_file : null
        service-node-port-range    = kube_apiserver_node_port_range

        # Without it, an API server that has open watches is away for its pod's whole grace period at each restart.
        shutdown-watch-termination-grace-period = "2s"
      })
    }
    controllerManager = {
      gates   = kube_controller_feature_gates
      extra   = kube_kubeadm_controller_extra_args
      volumes = controller_manager_extra_volumes
      flags = {
        node-cidr-mask-size-ipv4 = local.has_ipv4 && kube_network_node_prefix != 24 ? kube_network_node_prefix : null
        node-cidr-mask-size-ipv6 = local.has_ipv6 ? kube_network_node_prefix_ipv6 : null
      }
    }
    scheduler = { gates = kube_scheduler_feature_gates, extra = kube_kubeadm_scheduler_extra_args, volumes = scheduler_extra_volumes, flags = {} }
  }

  component_flags = { for name, component in local.components : name => merge(prune(merge(component.flags, local.tls_flags, {
    feature-gates = join(",", length(component.gates) > 0 ? component.gates : kube_feature_gates)
  })), component.extra) }

  component_volumes = { for name, component in local.components : name => [for volume in component.volumes : prune({
    name      = volume.name
    hostPath  = volume.hostPath
    mountPath = volume.mountPath
    pathType  = try(volume.pathType, null)
    readOnly  = bool(try(volume.readOnly, !bool(try(volume.writable, false)))) ? true : null
  })] }

  component_lists = { for name, flags in local.component_flags : name => kubeadm_component(
    flags, local.component_volumes[name], name == "apiServer" ? local.cert_sans : [], try(kubeadm_config.ClusterConfiguration[name], null),
  ) }
}

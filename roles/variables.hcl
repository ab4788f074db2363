# The variables that every role obeys.

variable "kube_wait_ready" {
  description = "At the end of a role, wait until what it applied is ready. A task's own wait comes first."
  type        = bool
  default     = true
}

variable "kube_wait_timeout" {
  description = "How long to wait for readiness, for a webhook that is not up, or for another run's lease."
  type        = string
  default     = "6m"

  validation {
    condition     = can(seconds(kube_wait_timeout))
    error_message = "Write seconds, or a duration such as \"90s\" or \"6m\"."
  }
}

variable "kube_saved_manifest_dir" {
  description = "If set, each applied manifest is also kept in this folder on the host, readable only by its owner."
  type        = string
  default     = null

  validation {
    condition     = kube_saved_manifest_dir == null || trimsuffix(kube_saved_manifest_dir, "/") != try(kube_manifest_dir, "/etc/kubernetes/manifests")
    error_message = "That is the kubelet's folder for static pods. Choose another."
  }
}

variable "kube_record_namespace" {
  description = "The namespace of the roles' records and of the lease."
  type        = string
  default     = "kube-system"
}

variable "kube_take_over" {
  description = "The roles and Helm releases that may take over what Helm, another role or another version installed."
  type        = list(string)
  default     = []
}

variable "helm_replace" {
  description = "RELEASE@REVISION, or several with commas. The upgrade from that revision may delete an object to change an immutable field."
  type        = string
  default     = null
}

variable "helm_kube_version" {
  description = "The version of Kubernetes that charts see where there is no connection, as in runner render. A run asks the cluster."
  type        = string
  default     = null
}

variable "helm_api_versions" {
  description = "The APIs besides Kubernetes' own that charts see where there is no connection, as group/version or group/version/Kind."
  type        = list(string)
  default     = []
}

variable "kube_patches" {
  description = "Patches for what roles and charts render. Each has a target, and a patch: a map to merge, or a list of JSON patch operations."
  type = list(object({
    target = object({ group = optional(string), kind = optional(string), namespace = optional(string), name = optional(string) })
    patch  = any
  }))
  default = []
}

variable "image_registry" {
  description = "host[/prefix] that takes the place of every image's host."
  type        = string
  default     = null

  validation {
    condition     = image_registry == null || image_registry == "" || match(image_registry, "[A-Za-z0-9\\[][\\w.:\\]-]*(/[a-z0-9._-]+)*/?$")
    error_message = "Write host[:port][/prefix], with no https://."
  }
}

variable "image_pull_secrets" {
  description = "Names of the pull secrets that every pod gets."
  type        = list(any)
  default     = []
}

variable "image_registry_auth" {
  description = "A login for image_registry. It makes the first of image_pull_secrets (by default runner-registry) in each namespace that needs it."
  type        = object({ username = string, password = string })
  default     = null
  sensitive   = ["password"]

  validation {
    condition     = image_registry_auth == null || coalesce(image_registry, "-") != "-"
    error_message = "It needs image_registry."
  }
}

variable "runner_ignore_variables" {
  description = "Names, or patterns such as docker_*, of the inventory's variables that are not reported when nothing reads them."
  default     = []
}

variable "runner_state_dir" {
  description = "Where a host keeps the handlers that are still due. By default /var/lib/runner for root, else ~/.local/state/runner."
  type        = string
  default     = null
}

# Pull secrets as a pod lists them; null when there are none.
variable "_pull_secrets" {
  default = (length(image_pull_secrets) > 0 ? [for secret in image_pull_secrets : { name = try(secret.name, secret) }] :
  image_registry_auth != null ? [{ name = "runner-registry" }] : null)
}

variable "_docker_config" {
  default = { auths = { (split("/", image_registry)[0]) = merge(image_registry_auth, {
    auth = base64encode("${image_registry_auth.username}:${image_registry_auth.password}")
  }) } }
}

# containerd: mirrors and logins.

type "mirror" {
  is = object({
    host          = string
    capabilities  = optional(any, ["pull", "resolve"])
    skip_verify   = optional(bool, false)
    override_path = optional(bool, false)
    ca            = optional(any)
    client        = optional(list(list(string)))
    header        = optional(map(any))
  })
}

variable "containerd_registries_mirrors" {
  description = "For each registry (prefix), the mirrors that are tried before it."
  type        = list(object({ prefix = string, server = optional(string), mirrors = list(mirror) }))
  default     = []
  sensitive   = ["*.mirrors.*.header.Authorization", "*.mirrors.*.header.authorization"]

  validation {
    loop          = containerd_registries_mirrors
    condition     = match(item.prefix, "[\\w\\[][\\w.:\\[\\]-]*$")
    error_message = "A prefix is a registry's host, perhaps with a port, or _default; not ${item.prefix}."
  }
}

variable "containerd_registry_auth" {
  description = "Logins: each has registry, and username and password, or auth."
  type        = list(object({ registry = string, username = optional(string), password = optional(string), auth = optional(string) }))
  default     = []
  sensitive   = ["*.password", "*.auth"]

  validation {
    loop          = containerd_registry_auth
    condition     = defined(item.auth) || defined(item.username) && defined(item.password)
    error_message = "The login for ${item.registry} needs username and password, or auth."
  }
}

variable "containerd_extra_args" {
  description = "TOML to add to containerd's configuration."
  type        = string
  default     = ""
}

locals {
  # containerd looks a login up by the host that it connects to.
  login_hosts = { "docker.io" = "registry-1.docker.io", "index.docker.io" = "registry-1.docker.io" }

  registry_host = image_registry_auth == null ? null : lookup(local.login_hosts, split("/", image_registry)[0], split("/", image_registry)[0])
  logins = { for login in containerd_registry_auth :
    lookup(local.login_hosts, login.registry, login.registry) =>
    defined(login.username) ? { username = login.username, password = login.password } : { auth = login.auth }
    if lookup(local.login_hosts, login.registry, login.registry) != local.registry_host
  }

  containerd_files = merge(
    { "/etc/containerd/config.toml" = templatefile("containerd.toml.tpl", {}) },
    { for registry in containerd_registries_mirrors :
    "/etc/containerd/certs.d/${registry.prefix}/hosts.toml" => templatefile("hosts.toml.tpl", { registry = registry }) },
    length(local.proxy_environment) > 0 ? { "${local.units}/containerd.service.d/http-proxy.conf" = templatefile("http-proxy.conf.tpl", {}) } : {},
    kube_reserved ? { "${local.units}/containerd.service.d/slice.conf" = local.in_kube_slice } : {},
  )
}

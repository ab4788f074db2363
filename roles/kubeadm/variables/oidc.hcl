# Logging in to the API with OpenID Connect.

variable "kube_oidc_auth" {
  description = "Accept the tokens of an OpenID Connect provider."
  type        = bool
  default     = false

  validation {
    condition     = !kube_oidc_auth || local.oidc
    error_message = "kube_oidc_auth has no effect without kube_oidc_url and kube_oidc_client_id."
    warning       = true
  }
}

variable "kube_oidc_url" {
  description = "The provider's issuer URL."
  type        = string
  default     = null

  validation {
    condition     = !local.oidc || startswith(kube_oidc_url, "https://")
    error_message = "The API server takes only an https URL."
  }
}

variable "kube_oidc_client_id" {
  description = "The client that tokens must be made for."
  type        = string
  default     = null
}

variable "kube_oidc_ca_cert" {
  description = "The provider's authority, as base64 of its PEM. It is written to kube_oidc_ca_file."
  type        = string
  default     = null
}

variable "kube_oidc_ca_file" {
  description = "A file on the control-plane hosts with the provider's authority."
  type        = string
  default     = kube_oidc_ca_cert == null ? null : "${kube_config_dir}/oidc-ca.pem"
}

variable "kube_oidc_username_claim" {
  description = "The claim that names the user."
  type        = string
  default     = null
}

variable "kube_oidc_username_prefix" {
  description = "What is put before each user's name."
  type        = string
  default     = null
}

variable "kube_oidc_groups_claim" {
  description = "The claim that lists the groups."
  type        = string
  default     = null
}

variable "kube_oidc_groups_prefix" {
  description = "What is put before each group's name."
  type        = string
  default     = null
}

locals {
  oidc = kube_oidc_auth && kube_oidc_url != null && kube_oidc_client_id != null

  oidc_flags = local.oidc ? {
    oidc-issuer-url      = kube_oidc_url
    oidc-client-id       = kube_oidc_client_id
    oidc-ca-file         = kube_oidc_ca_file
    oidc-username-claim  = kube_oidc_username_claim
    oidc-username-prefix = kube_oidc_username_prefix
    oidc-groups-claim    = kube_oidc_groups_claim
    oidc-groups-prefix   = kube_oidc_groups_prefix
  } : {}

  oidc_files = local.oidc && kube_oidc_ca_cert != null ? { (kube_oidc_ca_file) = base64decode(kube_oidc_ca_cert) } : {}
  oidc_volumes = (!local.oidc || kube_oidc_ca_file == null ? [] :
  [{ name = "oidc-ca", hostPath = kube_oidc_ca_file, mountPath = kube_oidc_ca_file, pathType = "File" }])
}

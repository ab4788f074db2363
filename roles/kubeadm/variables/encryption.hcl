# Encryption of what the API server stores in etcd.

variable "kube_encrypt_secret_data" {
  description = "Encrypt Secrets in etcd. It cannot be turned off again."
  type        = bool
  default     = false
}

variable "kube_encryption_algorithm" {
  description = "secretbox, aescbc or aesgcm."
  type        = string
  default     = "secretbox"

  validation {
    condition     = contains(["secretbox", "aescbc", "aesgcm"], kube_encryption_algorithm)
    error_message = "Choose secretbox, aescbc or aesgcm."
  }
}

variable "kube_encryption_resources" {
  description = "The resources to encrypt."
  type        = list(string)
  default     = ["secrets"]
}

variable "kube_encrypt_token" {
  description = "The key, of 32 characters. By default a control-plane host draws one."
  type        = string
  default     = null
  sensitive   = true

  validation {
    condition     = kube_encrypt_token == null || match(kube_encrypt_token, "[ -~]{32}$")
    error_message = "The key must be 32 ASCII characters long."
  }
}

locals {
  # kubeadm gives the API server this folder, and a backup of the certificates has the key too.
  encryption_file = "${local.pki_dir}/secrets_encryption.yaml"
  pki_dir         = try(kubeadm_config.ClusterConfiguration.certificatesDir, "${kube_config_dir}/pki")
}

# Renews the control plane's certificates, also if they have expired: runner -i inventory renew-certificates.hcl

variable "certificates_min_age" {
  description = "A host whose certificates are all younger than this is left alone. 0 renews them in any case."
  type        = string
  default     = "24h"
}

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Take the lock" {
  hosts            = "kube_control_plane"
  any_errors_fatal = true

  role "kubeadm/cluster/lock" { become = true }
}

play "Renew certificates" {
  hosts            = "kube_control_plane"
  serial           = 1
  any_errors_fatal = true

  role "kubeadm/renew" { become = true }
}

play "See the control plane healthy" {
  hosts = "kube_control_plane"

  role "kubeadm/cluster/await" { become = true }
}

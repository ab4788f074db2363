# Brings a running cluster to kube_version, and to the inventory's settings: runner -i inventory upgrade-cluster.hcl

variable "serial" {
  description = "How many workers are upgraded at once: a number, or a share such as 20%."
  type        = string
  default     = "20%"
}

variable "upgrade_backup_dir" {
  description = "The folder on the control machine in which etcd is saved first. With null, it is not saved."
  type        = string
  default     = "${inventory_dir}/artifacts/backups"
}

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Plan the upgrade" {
  hosts            = "k8s_cluster"
  any_errors_fatal = true

  role "kubeadm/upgrade/plan" { become = true }
}

play "Upgrade the control plane" {
  hosts            = "kube_control_plane"
  serial           = 1
  any_errors_fatal = true

  role "kubeadm/upgrade" {
    when   = contains(kubeadm_upgrade.unfinished, inventory_hostname)
    become = true
  }
}

play "Upgrade the workers" {
  hosts            = "k8s_cluster:!kube_control_plane"
  serial           = serial
  any_errors_fatal = true

  role "kubeadm/upgrade" {
    when   = contains(kubeadm_upgrade.unfinished, inventory_hostname)
    become = true
  }
}

play "Finish the upgrade" {
  hosts            = "kube_control_plane"
  any_errors_fatal = true

  role "kubeadm/upgrade/finish" { become = true }
}

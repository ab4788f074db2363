# Puts the cluster back to a backup: runner -i inventory -e etcd_backup_file=FILE -e confirm=true restore-etcd.hcl

variable "confirm" {
  description = "Must be true."
  type        = bool
  default     = false

  validation {
    condition     = confirm || ansible_check_mode
    error_message = "This stops the control plane, and undoes all that the cluster has stored since the backup. To go ahead, add -e confirm=true."
  }
}

variable "etcd_backup_file" {
  description = "A file that backup-etcd.hcl or upgrade-cluster.hcl wrote."
  type        = string
  default     = null

  validation {
    condition     = etcd_backup_file != null
    error_message = "Name the backup, with -e etcd_backup_file=FILE."
  }
}

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Restore etcd" {
  hosts            = "kube_control_plane"
  any_errors_fatal = true

  role "kubeadm/cluster/lock" { become = true }
  role "kubeadm/etcd/restore" { become = true }
}

play "Have the nodes forget what they saw" {
  hosts = "k8s_cluster"

  role "kubeadm/etcd/refresh" {
    when   = !defined(kubeadm_restored.dest)
    become = true
  }
}

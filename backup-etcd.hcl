# Saves etcd and the cluster's keys on the control machine: runner -i inventory backup-etcd.hcl

variable "etcd_backup_file" {
  description = "The file to write, or a folder for a file that is named after the time."
  type        = string
  default     = "${inventory_dir}/artifacts/backups/"
}

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Back up etcd" {
  hosts = "kube_control_plane"

  role "kubeadm/etcd/backup" { become = true }
}

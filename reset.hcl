# Takes the whole cluster down: runner -i inventory -e confirm=true reset.hcl

variable "confirm" {
  description = "Must be true."
  type        = bool
  default     = false

  validation {
    condition     = confirm
    error_message = "This resets ${join(", ", ansible_play_hosts_all)}, and what the cluster stores is lost. To go ahead, add -e confirm=true."
  }
}

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Reset nodes" {
  hosts = "k8s_cluster"

  role "kubeadm/cluster/lock" { become = true }

  role "kubeadm/leave" {
    become = true
    vars   = { _cluster_stays = false }
  }
}

# Takes hosts out of the cluster: runner -i inventory -e node=worker3 -e confirm=true remove-node.hcl

variable "confirm" {
  description = "Must be true."
  type        = bool
  default     = false

  validation {
    condition     = confirm
    error_message = "This drains and resets ${join(", ", ansible_play_hosts_all)}. To go ahead, add -e confirm=true; for a host that is dead, also -e reset_nodes=false."
  }
}

variable "node" {
  description = "The hosts that leave, as a pattern. -l does the same."
  type        = string
  default     = null

  validation {
    condition     = node != null || defined(ansible_limit)
    error_message = "Name the hosts that leave, with -e node=NAME or -l NAME."
  }

  validation {
    condition     = length(difference(try(groups.kube_control_plane, []), ansible_play_hosts_all)) > 0
    error_message = "This would remove the last control-plane node. To take the whole cluster down, run reset.hcl."
  }
}

variable "reset_nodes" {
  description = "With false, the hosts are dead: they are taken out of the cluster without being reached."
  type        = bool
  default     = true
}

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Remove nodes" {
  hosts = coalesce(node, "k8s_cluster")

  role "kubeadm/cluster/lock" {
    become = true
    vars   = { _dead = reset_nodes ? [] : ansible_play_hosts_all }
  }

  role "kubeadm/leave" {
    when   = reset_nodes
    become = true
    vars   = { _cluster_stays = true }
  }

  role "kubeadm/leave/forget" {
    when   = !reset_nodes
    become = true
  }
}

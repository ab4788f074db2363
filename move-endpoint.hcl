# Has a running cluster reach its API at kube_control_plane_endpoint: runner -i inventory move-endpoint.hcl

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Move the endpoint" {
  hosts            = "k8s_cluster"
  any_errors_fatal = true

  role "kubeadm/cluster/lock" { become = true }
  role "kubeadm/move-endpoint" { become = true }
}

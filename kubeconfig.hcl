# What runner kubeconfig runs. The command takes a result with content for the file, and any other's message for addresses.

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Kubeconfig" {
  hosts = "kube_control_plane"

  task "admin.conf" {
    become = true
    slurp { src = "${try(kube_config_dir, "/etc/kubernetes")}/admin.conf" }
  }

  task "addresses" {
    vars = { _hosts = compact([try(access_ip, ""), try(ansible_host, inventory_hostname)]) }
    debug { msg = join(" ", [for host in _hosts : "${ipwrap(host)}:${try(kube_apiserver_port, 6443)}"]) }
  }
}

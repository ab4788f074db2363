# Keeps a copy of admin.conf on the control machine.

locals {
  admin_conf = sensitive(base64decode(kubeadm_admin_conf.content))
  outer_address = (defined(loadbalancer_apiserver.address) ? null : kubeconfig_localhost_ansible_host ? try(ansible_host, inventory_hostname) :
  kube_vip_enabled ? null : try(access_ip, null))
}

task "Read admin.conf" {
  slurp { src = "${kube_config_dir}/admin.conf" }
  register = "kubeadm_admin_conf"
  no_log   = true
}

block "On the control machine" {
  become = false
  vars   = { ansible_become = false }

  task "Make the artifacts' folder" {
    delegate_to = "localhost"
    file {
      path  = artifacts_dir
      state = "directory"
    }
  }

  task "Write admin.conf there" {
    delegate_to = "localhost"
    copy {
      content = local.outer_address == null ? local.admin_conf : regex_replace(local.admin_conf, local.server_line,
      "\\1server: https://${ipwrap(local.outer_address)}:${kube_apiserver_port}\\n\\1tls-server-name: kubernetes")
      dest = "${artifacts_dir}/admin.conf"
      mode = "0600"
    }
    no_log = true
  }
}

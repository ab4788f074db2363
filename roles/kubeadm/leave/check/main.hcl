# Refuses to let a control-plane host go if the cluster would lose its API or its quorum. It asks only _api_host, which stays.

locals {
  endpoint_host = regex("^https://\\[?(.*?)\\]?(?::\\d+)?/?$", kubeadm_staying.server)[0]
  leaving_addresses = distinct(concat(
    compact([inventory_hostname, local.node_name, try(ansible_host, ""), try(ip, ""), try(ip6, ""), try(access_ip, "")]),
    flatten([for member in coalesce(kubeadm_staying.etcd_members, []) : [
      for url in member.peer_urls : regex("^\\w+://\\[?(.*?)\\]?:\\d+$", url)[0]
    ] if member.name == local.node_name]),
  ))
  endpoint_addresses = [for line in kubeadm_resolved.stdout_lines : split(" ", line)[0]]
  is_endpoint = (contains(local.leaving_addresses, local.endpoint_host) ||
  length(local.endpoint_addresses) > 0 && length(difference(local.endpoint_addresses, local.leaving_addresses)) == 0)
}

task "Look at a control-plane host that stays" {
  delegate_to = _api_host
  kubeadm_info {
    other_hosts  = false
    config_dir   = local.api_host_config_dir
    manifest_dir = local.api_host_manifest_dir
  }
  register = "kubeadm_staying"
}

task "Look up the cluster's endpoint" {
  delegate_to = _api_host
  environment = { NAME = local.endpoint_host }
  shell { cmd = "getent ahosts \"$NAME\" || true" }
  register     = "kubeadm_resolved"
  check_mode   = false
  changed_when = false
}

task "Refuse to take the API away" {
  assert {
    that     = !local.is_endpoint
    fail_msg = "The cluster reaches its API at ${kubeadm_staying.server}, which is ${inventory_hostname}. First give it an address that stays, with move-endpoint.hcl."
  }
}

task "Make sure that etcd can do without it" {
  delegate_to  = _api_host
  check_mode   = true
  changed_when = false
  etcd_member {
    name         = local.node_name
    state        = "absent"
    timeout      = 0
    config_dir   = local.api_host_config_dir
    manifest_dir = local.api_host_manifest_dir
  }
}

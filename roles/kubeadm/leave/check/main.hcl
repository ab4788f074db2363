# Refuses to let a control-plane host go if the cluster would lose its API or its quorum. It asks only _api_host, which stays.

locals {
  endpoint_host = regex("^https://\\[?(.*?)\\]?(?::\\d+)?/?$", kubeadm_staying.server)[0]

  # The lock has tried them all, unless this is a check.
  silent_control_planes = difference(groups.kube_control_plane, union(ansible_play_hosts, local.other_control_planes))

  is_endpoint = kubeadm_is_endpoint({
    names     = compact([inventory_hostname, try(ansible_host, ""), try(ip, ""), try(ip6, ""), try(access_ip, "")])
    peer_urls = flatten([for member in coalesce(kubeadm_staying.etcd_members, []) : member.peer_urls if member.name == local.node_name])
    server    = kubeadm_staying.server
    resolved  = kubeadm_resolved.stdout_lines
  })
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
    unreachable  = [for name in local.silent_control_planes : lower(name)]
    state        = "absent"
    timeout      = 0
    config_dir   = local.api_host_config_dir
    manifest_dir = local.api_host_manifest_dir
  }
}

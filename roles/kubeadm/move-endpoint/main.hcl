# Points the hosts and the cluster's own configuration at another address of the API. It needs the old one for nothing.

locals {
  movers       = [for name in groups.kube_control_plane : name if contains(ansible_play_hosts_all, name)]
  target       = regex("^\\[?(.*?)\\]?:(\\d+)$", kubeadm_endpoint)
  login_names  = ["admin.conf", "super-admin.conf", "kubelet.conf"]
  moving_files = [for file in kubeadm_logins.files : file.path if contains(local.login_names, basename(file.path))]

  # What leads to the host's own balancer, or its kubelet to its own API server, stays.
  own_balancer              = "127\\.0\\.0\\.1:\\d+\\n +tls-server-name"
  server_of_a_node          = "(?m)^( +server: https://)(?!${local.own_balancer}|localhost:).*$"
  server_of_a_control_plane = "(?m)^( +server: https://)(?!${local.own_balancer}|${regex_escape(kubeadm_state.address)}$).*$"
  moved_server              = "\\g<1>${kubeadm_endpoint}"

  # YAML would take a bare IPv6 address in brackets for a list.
  endpoint_in_yaml = strcontains(kubeadm_endpoint, "[") ? json(kubeadm_endpoint) : kubeadm_endpoint
  endpoint_line    = { regexp = "(?m)^(controlPlaneEndpoint: ).*$", replace = "\\g<1>${local.endpoint_in_yaml}" }
  server_entry     = { regexp = local.server_of_a_node, replace = local.moved_server }

  # The ConfigMaps that name the endpoint.
  endpoint_places = [
    { namespace = "kube-system", name = "kubeadm-config", key = "ClusterConfiguration", edit = local.endpoint_line },
    { namespace = "kube-public", name = "cluster-info", key = "kubeconfig", edit = local.server_entry },
    { namespace = "kube-system", name = "kube-proxy", key = "kubeconfig.conf", edit = local.server_entry },
  ]
  found_places = [for result in kubeadm_places.results :
    merge(result.item, { old = result.resources[0].data[result.item.key] }) if length(result.resources) > 0
  ]
  edited_places = [for place in local.found_places :
    merge(place, { new = regex_replace(place.old, place.edit.regexp, place.edit.replace) })
  ]
  endpoint_patches = [for place in local.edited_places :
    { namespace = place.namespace, name = place.name, data = { (place.key) = place.new } } if place.new != place.old
  ]
}

task "Make sure that a control-plane host takes part" {
  run_once = true
  assert {
    that     = length(local.movers) > 0
    fail_msg = "The endpoint is stored in the cluster. Add the control-plane hosts to -l."
  }
}

task "Work out the endpoint" {
  when = inventory_hostname == local.movers[0]
  set_fact { kubeadm_own_endpoint = local.wanted_endpoint }
}

task "Take it for all" {
  set_fact { kubeadm_endpoint = hostvars[local.movers[0]].kubeadm_own_endpoint }
}

task "Make sure that the host reaches it" {
  wait_for {
    host    = local.target[0]
    port    = local.target[1]
    timeout = 30
    msg     = "Nothing answers at ${kubeadm_endpoint}. For kube-vip, run cluster.hcl first."
  }
}

task "Look for the host's credentials" {
  find { paths = [kube_config_dir] }
  register = "kubeadm_logins"
}

block "Control-plane hosts" {
  when = local.is_control_plane && length(local.moving_files) > 0

  role "kubeadm/configure/certify" { vars = { _names = [local.target[0]] } }

  task "Make sure that it leads to this cluster" {
    shell { cmd = "${local.set_path}; kubectl --kubeconfig ${quote("${kube_config_dir}/admin.conf")} --server ${quote("https://${kubeadm_endpoint}")} get --raw /livez" }
    register     = "kubeadm_answer"
    until        = kubeadm_answer.rc == 0
    retries      = 30
    delay        = 2
    changed_when = false
  }
}

task "Point the credentials at it" {
  loop = local.moving_files
  replace {
    path    = item
    regexp  = basename(item) == "kubelet.conf" && local.is_control_plane ? local.server_of_a_control_plane : local.server_of_a_node
    replace = local.moved_server
  }
  no_log = true
  notify = ["Restart the kubelet"]
}

handler "Restart the kubelet" {
  shell { cmd = "${local.set_path}; systemctl restart kubelet" }
}

block "The cluster" {
  when = inventory_hostname == local.movers[0] && !ansible_check_mode

  task "Read where the cluster has it" {
    loop = local.endpoint_places
    kube_info {
      kind      = "ConfigMap"
      namespace = item.namespace
      name      = item.name
    }
    register = "kubeadm_places"
  }

  task "Store the new endpoint" {
    loop        = local.endpoint_patches
    environment = { KUBECONFIG = "${kube_config_dir}/admin.conf" }
    shell {
      stdin = json({ data = item.data })
      cmd   = <<-SH
        ${local.set_path}
        kubectl -n ${item.namespace} patch configmap ${item.name} --type merge --patch "$(cat)" || exit
        [ ${item.name} != kube-proxy ] || kubectl -n kube-system rollout restart daemonset kube-proxy
      SH
    }
  }
}

# Works out, from the hosts themselves, which are members and which are new.

locals {
  seen_files           = [for file in kubeadm_files.files : basename(file.path)]
  is_new_control_plane = local.is_control_plane && !contains(local.seen_files, "kubelet.conf")
  own_names            = concat(local.known_names[inventory_hostname], [local.address])
  wanted_endpoint_host = regex("^\\[?(.*?)\\]?(?::\\d+)?$", local.wanted_endpoint)[0]
}

task "Look at the host" {
  find {
    paths     = [kube_config_dir, kube_manifest_dir, local.markers]
    file_type = "any"
  }
  register = "kubeadm_files"
}

task "Look at the control-plane hosts outside this run" {
  run_once    = true
  loop        = local.other_control_planes
  delegate_to = item
  find {
    paths     = local.other_survey_paths
    file_type = "any"
  }
  register           = "kubeadm_other_files"
  ignore_unreachable = true
}

task "Sum up the host" {
  set_fact {
    kubeadm_seen = {
      files         = local.seen_files
      marker_dir    = local.markers
      lacks_address = local.is_new_control_plane && !can(local.address)
      is_endpoint   = local.is_new_control_plane && try(contains(local.own_names, local.wanted_endpoint_host), false)
    }
  }
}

# A host that did not answer is in neither map.
task "Decide for the cluster" {
  run_once = true
  set_fact {
    kubeadm_cluster = kubeadm_decide(
      groups.kube_control_plane,
      { for name in ansible_play_hosts : name => hostvars[name].kubeadm_seen if defined(hostvars[name].kubeadm_seen) },
      { for result in try(kubeadm_other_files.results, []) :
      result.item => { files = [for file in result.files : basename(file.path)] } if defined(result.files) },
    )
  }
}

task "Take the host's own part" {
  set_fact {
    kubeadm_host = kubeadm_cluster.hosts[inventory_hostname]
    kubeadm_kind = kubeadm_cluster.hosts[inventory_hostname].kind
  }
}

# Works out, from the hosts themselves, which are members and which are new.

task "Look at the host" {
  find {
    paths     = local.survey_paths
    file_type = "any"
  }
  register = "kubeadm_files"
}

task "Look at the control-plane hosts outside this run" {
  run_once    = true
  loop        = difference(groups.kube_control_plane, ansible_play_hosts_all)
  delegate_to = item
  find {
    paths     = local.other_survey_paths
    file_type = "any"
  }
  register = "kubeadm_other_files"
}

task "Sum up the host" {
  set_fact { kubeadm_seen = { files = [for file in kubeadm_files.files : basename(file.path)], marker_dir = local.markers } }
}

# A host that did not answer is in neither map.
task "Decide for the cluster" {
  run_once = true
  set_fact {
    kubeadm_cluster = kubeadm_decide(
      groups.kube_control_plane,
      { for name in ansible_play_hosts : name => hostvars[name].kubeadm_seen if defined(hostvars[name].kubeadm_seen) },
      { for result in try(kubeadm_other_files.results, []) : result.item => { files = [for file in result.files : basename(file.path)] } },
    )
  }
}

task "Take the host's own part" {
  set_fact {
    kubeadm_host = kubeadm_cluster.hosts[inventory_hostname]
    kubeadm_kind = kubeadm_cluster.hosts[inventory_hostname].kind
  }
}

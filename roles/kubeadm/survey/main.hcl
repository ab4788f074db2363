# Works out, from the hosts themselves, which are members and which are new.

task "Look at the host" {
  find {
    paths     = _survey_paths
    file_type = "any"
  }
  register = "kubeadm_files"
}

task "Look at the control-plane hosts outside this run" {
  run_once    = true
  loop        = difference(groups.kube_control_plane, ansible_play_hosts_all)
  delegate_to = item
  find {
    paths     = _other_survey_paths
    file_type = "any"
  }
  register = "kubeadm_other_files"
}

task "Sum up the host" {
  set_fact { kubeadm_seen = [for file in kubeadm_files.files : basename(file.path)] }
}

task "Sum up the cluster" {
  set_fact {
    kubeadm_host = { member = contains(kubeadm_seen, "kubelet.conf"), markers = intersect(kubeadm_seen, _marker_names) }
    # A control-plane host that did not answer is not in here.
    kubeadm_control_planes = merge(
      { for name in intersect(groups.kube_control_plane, ansible_play_hosts) : name => hostvars[name].kubeadm_seen },
      { for result in try(kubeadm_other_files.results, []) : result.item => [for file in result.files : basename(file.path)] },
    )
  }
}

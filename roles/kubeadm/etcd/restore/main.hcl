# Makes a new etcd cluster from one snapshot. Nothing is stopped until every member's data is ready.
# A run that dies is simply repeated: the manifests are found where this one left them.

locals {
  restoring = [for name in ansible_play_hosts_all : name if hostvars[name].kubeadm_state.exists]
  pod_files = "kube-scheduler.yaml kube-controller-manager.yaml kube-apiserver.yaml etcd.yaml"
}

task "Make sure that the whole control plane takes part" {
  run_once = true
  assert {
    that     = length(difference(groups.kube_control_plane, ansible_play_hosts_all)) == 0
    fail_msg = "${join(", ", difference(groups.kube_control_plane, ansible_play_hosts_all))} would go on with the old data. Leave no control-plane host out, and take one that is lost out of the inventory."
  }
}

task "Look at the control plane" {
  kubeadm_info {
    health       = false
    config_dir   = kube_config_dir
    manifest_dir = kube_manifest_dir
  }
  register = "kubeadm_state"
}

block "New hosts" {
  when = length(local.restoring) == 0 && inventory_hostname == ansible_play_hosts_all[0]

  task "Put the backup's keys in place" {
    etcd_backup_keys {
      src             = etcd_backup_file
      pki_dir         = "${kube_config_dir}/pki"
      encryption_file = local.encryption_file
    }
    register = "kubeadm_keys"
  }

  task "Stop until there is a control plane" {
    fail { msg = "The data is not restored yet, since no host runs a control plane. ${inventory_hostname} ${ansible_check_mode ? "would get" : "now has"} the backup's keys. Run cluster.hcl with -l kube_control_plane and kube_version ${kubeadm_keys.kubernetes_version}${kubeadm_keys.encrypted ? ", with Secrets encrypted as before" : ""}, and then this playbook again." }
  }
}

block "Members" {
  when = kubeadm_state.exists

  task "Make the member's data from the backup" {
    etcd_restore {
      src          = etcd_backup_file
      members      = { for etcd in [for name in local.restoring : hostvars[name].kubeadm_state.etcd] : etcd.name => etcd.peer_url if etcd != null }
      time         = hostvars[local.restoring[0]].kubeadm_state.time
      bin_dir      = bin_dir
      config_dir   = kube_config_dir
      manifest_dir = kube_manifest_dir
    }
    register = "kubeadm_restored"
  }

  # So that nothing starts on the old data if the host reboots.
  task "Take the control plane's manifests away" {
    shell {
      cmd = <<-SH
        mkdir -p ${quote(local.stopped_pods)} && cd ${quote(kube_manifest_dir)} || exit
        for pod in ${local.pod_files}; do [ ! -e $pod ] || mv $pod ${quote(local.stopped_pods)} || exit; done
      SH
    }
  }

  # Their data is about to be replaced, so they get no time to finish.
  task "Stop the control plane" {
    script {
      src  = "static-pods.sh"
      args = concat(["kill", bin_dir, kube_config_dir], local.control_plane_programs)
    }
  }

  task "Replace the data, and keep the old" {
    shell {
      cmd = <<-SH
        cd ${quote(kubeadm_state.etcd.data_dir)} || exit
        [ ! -e member ] || mv member "$(mktemp -d member-before-${regex_replace(kubeadm_state.time, "[-:]", "")}.XXXXXX)/member" || exit
        mv ${quote(kubeadm_restored.dest)}/member member && rm -r ${quote(dirname(kubeadm_restored.dest))}
      SH
    }
  }

  task "Start the control plane" {
    shell {
      cmd = <<-SH
        ${local.set_path}
        mv ${quote(local.stopped_pods)}/*.yaml ${quote(kube_manifest_dir)} && rmdir ${quote(local.stopped_pods)} && systemctl restart kubelet
      SH
    }
  }

  role "kubeadm/cluster/await" {}
}

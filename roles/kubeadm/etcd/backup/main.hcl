# Saves etcd and the keys in etcd_backup_file, from the first control-plane host that can.

locals {
  prompt_hosts = [for name in ansible_play_hosts : name if !hostvars[name].kubeadm_ping.failed]
}

# One host is enough, so one that is dead or slow is waited for only if all are.
task "Reach the control plane" {
  ping {}
  register           = "kubeadm_ping"
  timeout            = 4
  ignore_errors      = true
  ignore_unreachable = true
}

task "Say that the host is left out" {
  when = length(local.prompt_hosts) > 0 && kubeadm_ping.failed
  warn { msg = "${inventory_hostname} did not answer, so the backup comes from another host. See runner status." }
}

task "Look at the control plane" {
  when = length(local.prompt_hosts) == 0 || !kubeadm_ping.failed
  kubeadm_info {
    other_hosts  = false
    config_dir   = kube_config_dir
    manifest_dir = kube_manifest_dir
  }
  register = "kubeadm_state"
}

task "Choose the host to save from" {
  run_once = true
  set_fact {
    kubeadm_backup_hosts = [for name in ansible_play_hosts : name if anytrue([
      for member in try(coalesce(hostvars[name].kubeadm_state.etcd_members), []) :
      member.healthy && member.name == try(hostvars[name].kubeadm_state.etcd.name, member.name)
    ])]
  }
}

task "Make sure that etcd answers" {
  run_once = true
  assert {
    that = length(kubeadm_backup_hosts) > 0
    fail_msg = join("\n", concat(
      ["No backup was made, since no control-plane host has a healthy member of etcd."],
      flatten([for name in ansible_play_hosts : try(hostvars[name].kubeadm_state.problems, [])]),
    ))
  }
}

task "Save etcd and the keys" {
  when = inventory_hostname == kubeadm_backup_hosts[0]
  etcd_backup {
    dest         = etcd_backup_file
    config_dir   = kube_config_dir
    manifest_dir = kube_manifest_dir
  }
}

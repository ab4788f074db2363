# Lets only one run at a time change the cluster. The lock is on each control-plane host that answers, and ends with the run's connections.
# The hosts in _dead are never connected to.

locals {
  lock_hosts = [for name in groups.kube_control_plane : name if(
    contains(local.other_control_planes, name) || contains(ansible_play_hosts, name) && !contains(try(_dead, []), name)
  )]
}

block "The lock" {
  when = !ansible_check_mode

  # All at once, so that the dead ones are waited for only here.
  task "Reach the control plane" {
    when = local.is_control_plane && !contains(try(_dead, []), inventory_hostname)
    ping {}
  }

  task "Reach the control-plane hosts outside this run" {
    run_once    = true
    loop        = difference(groups.kube_control_plane, ansible_play_hosts_all)
    delegate_to = item
    ping {}
    register           = "kubeadm_reached"
    ignore_unreachable = true
  }

  # In the inventory's order, so that of two runs which start together one goes on.
  task "Take the lock" {
    run_once     = true
    loop         = local.lock_hosts
    loop_control = { break_when = kubeadm_lock.failed }
    delegate_to  = item
    script {
      src  = "lock.sh"
      args = ["${try(coalesce(hostvars[item].runner_state_dir), "/var/lib/runner")}/kubeadm-lock"]
    }
    register     = "kubeadm_lock"
    changed_when = false
  }
}

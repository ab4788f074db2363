# Lets only one run at a time add hosts. The lock is on the host that makes the tokens, and lasts as long as the run's connection.

task "Take the lock" {
  run_once    = true
  when        = !ansible_check_mode
  delegate_to = kubeadm_cluster.control_host
  script {
    src  = "lock.sh"
    args = ["${try(coalesce(hostvars[kubeadm_cluster.control_host].runner_state_dir), "/var/lib/runner")}/kubeadm-lock"]
  }
  changed_when = false
}

# The run that had the lock may have done the work since the first look.
role "kubeadm/survey" {}

# Lists what the host's system has, as kubeadm_system.

task "Look at the system" {
  script {
    src  = "look-at-system.sh"
    args = [bin_dir, kube_cni_bin_dir]
  }
  register     = "kubeadm_system"
  check_mode   = false
  changed_when = false
}

# The copy of admin.conf and, on a new cluster, the phase post_install.

role "kubeadm/kubeconfig" { when = kubeconfig_localhost && defined(kubeadm_host) && (kubeadm_host.member || !ansible_check_mode) }

block "A new cluster" {
  when = local.installing

  phase "post_install" {}

  task "Note that the cluster is finished" {
    file {
      path  = local.markers
      state = "absent"
    }
  }
}

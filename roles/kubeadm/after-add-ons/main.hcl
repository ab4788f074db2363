# The copy of admin.conf and, on a new cluster, the phase post_install and the wait for its nodes.

role "kubeadm/cluster/kubeconfig" { when = kubeconfig_localhost && defined(kubeadm_host) && (kubeadm_host.member || !ansible_check_mode) }

block "A new cluster" {
  when = local.installing

  phase "post_install" {}

  task "Look for a network that runner did not install" {
    find {
      paths    = [local.cni_conf_dir]
      patterns = ["*.conf", "*.conflist", "*.json"]
    }
    register = "kubeadm_cni_files"
  }

  role "kubeadm/cluster/await-nodes" {
    vars = {
      _hosts       = [for name in groups.k8s_cluster : name if defined(hostvars[name].kubeadm_is_in)]
      _has_network = local.plugin != null || kube_cni_manifest != null || length(kubeadm_cni_files.files) > 0
    }
  }

  task "Note that the cluster is finished" {
    file {
      path  = local.markers
      state = "absent"
    }
  }
}

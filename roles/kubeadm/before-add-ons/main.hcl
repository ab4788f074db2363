# On a new cluster: the pod network, and then the phase pre_guest.

block "A new cluster" {
  when = local.installing && !contains(kubeadm_host.markers, "pre_guest")

  task "Apply the pod network" {
    when = kube_cni_manifest != null
    kube {
      src   = kube_cni_manifest
      prune = false
      wait  = false # a hook of pre_guest may have to finish it
    }
  }

  phase "pre_guest" {}

  task "Note that its hooks have run" {
    copy {
      content = ""
      dest    = "${local.markers}/pre_guest"
    }
  }
}

# The pod network and the DNS cache and, on a new cluster, the phase pre_guest.

block "A new cluster" {
  when = local.installing && !contains(kubeadm_host.markers, "pre_guest")

  role "kubeadm/balancer/proxy" {}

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

# After the hooks, since one of them may have installed a network.
role "kubeadm/network" { when = local.plugin != null }
role "kubeadm/nodelocaldns" { when = enable_nodelocaldns }

task "Say that there is no network" {
  when = local.installing && kube_cni_manifest == null && kube_network_plugin == null
  warn { msg = "runner has installed no pod network. Set kube_network_plugin to flannel, calico or cilium, or to none if you install your own." }
}

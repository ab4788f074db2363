# Starts the cluster, on the host that founds it.

role "kube-vip" {
  when = kube_vip_enabled
  vars = { _kube_vip_founding = true }
}

task "Run kubeadm init" {
  script {
    src  = "run-kubeadm.sh"
    args = local.run_kubeadm_args
  }
}

task "Note that the cluster is there" {
  set_fact { kubeadm_founded = true }
}

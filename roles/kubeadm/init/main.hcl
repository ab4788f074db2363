# Starts the cluster, on its first control-plane host.

role "kube-vip" {
  when = kube_vip_enabled
  vars = { _kube_vip_founding = true }
}

task "Run kubeadm init" {
  shell { cmd = local.run_kubeadm }
}

task "Note that the cluster is there" {
  set_fact { kubeadm_founded = true }
}

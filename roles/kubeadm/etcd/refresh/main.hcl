# After a restore, a kubelet would go on with pods that the cluster no longer knows.

task "Look for the kubelet's credentials" {
  stat {
    path         = "${kube_config_dir}/kubelet.conf"
    get_checksum = false
  }
  register = "kubeadm_kubelet_conf"
}

task "Restart the kubelet" {
  when = kubeadm_kubelet_conf.stat.exists
  shell { cmd = "${local.set_path}; systemctl restart kubelet" }
}

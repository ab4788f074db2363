# Puts the cluster's authorities where a joining control-plane host finds them, encrypted, for two hours.

task "Upload the certificates" {
  run_once    = true
  delegate_to = kubeadm_cluster.control_host
  shell { cmd = "PATH=${quote(bin_dir)}:$PATH; kubeadm init phase upload-certs --upload-certs" }
  register = "kubeadm_certificates"
  no_log   = true
}

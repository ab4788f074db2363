# Puts the cluster's authorities where a joining control-plane host finds them, encrypted, for two hours.

task "Upload the certificates" {
  run_once    = true
  delegate_to = kubeadm_cluster.control_host
  # Without a configuration, kubeadm needs a default route and asks the Internet for a version.
  shell {
    stdin = join("---\n", [yamlencode(local.bare_init_document), yamlencode(try(local.live.ClusterConfiguration, local.documents.ClusterConfiguration))])
    cmd   = "${local.config_from_stdin}${local.set_control_hosts_path}; kubeadm init phase upload-certs --upload-certs --config \"$config\""
  }
  register = "kubeadm_certificates"
  no_log   = true
}

# Runs kube-vip v1.0 as a static pod on a control-plane host, from Kubespray's variables.

task "Look for the kubelet's credentials" {
  when = !_kube_vip_founding
  stat {
    path         = "${kube_config_dir}/admin.conf"
    get_checksum = false
  }
  register = "kube_vip_admin_conf"
}

# The kubelet would put a folder in place of a missing admin.conf, and kubeadm could then not join the host.
block "The static pod" {
  when = _kube_vip_founding || kube_vip_admin_conf.stat.exists

  task "Write the static pod" {
    template {
      src  = "kube-vip.yml.tpl"
      dest = "${kube_manifest_dir}/kube-vip.yml"
      mode = "0640"
    }
    register = "kube_vip_manifest"
  }

  task "Wait for the address" {
    when = kube_vip_manifest.changed && !_kube_vip_founding && kube_vip_controlplane_enabled && kube_wait_ready
    wait_for {
      host    = kube_vip_address
      port    = kube_apiserver_port
      delay   = kube_vip_settle_time
      timeout = kube_wait_timeout
    }
  }
}

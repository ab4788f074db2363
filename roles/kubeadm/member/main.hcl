# On a host that has joined: says where it differs from the inventory, and restarts nothing.

task "Ask for the version" {
  shell { cmd = "PATH=${quote(bin_dir)}:$PATH; kubelet --version" }
  register     = "kubeadm_kubelet"
  check_mode   = false
  changed_when = false
  failed_when  = false
}

task "Report another version" {
  when = kubeadm_kubelet.rc == 0 && !endswith(kubeadm_kubelet.stdout, " ${local.version}")
  debug { msg = "This host runs ${kubeadm_kubelet.stdout}, and kube_version is ${local.version}. It is left as it is: run upgrade-cluster.hcl." }
}

role "kubeadm/drift" {}

task "Report other settings" {
  when = length(kubeadm_drift) > 0
  warn {
    msg = join(" ", concat(
      ["${inventory_hostname} does not run with the inventory's settings: ${join(", ", kubeadm_drift)}."],
      length(kubeadm_drift_obstacles) > 0 ? kubeadm_drift_obstacles : ["upgrade-cluster.hcl rolls them out."],
    ))
  }
}

# The balancer reads its list anew by itself, and keeps its connections.
task "Tell the balancer of the control-plane hosts" {
  when = length(local.balancer_files) > 0 && defined(local.record[local.balancer_pod])
  template {
    src  = "nginx.conf.tpl"
    dest = local.balancer_config
    mode = "0644"
  }
}

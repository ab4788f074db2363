# On a host that has joined: says where it differs from the inventory, and restarts nothing.

task "Ask for the version" {
  shell { cmd = "${local.set_path}; kubelet --version" }
  register     = "kubeadm_kubelet"
  check_mode   = false
  changed_when = false
  failed_when  = false
}

task "Report another version" {
  when = kubeadm_kubelet.rc == 0 && !endswith(kubeadm_kubelet.stdout, " ${local.version}")
  debug { msg = "This host runs ${kubeadm_kubelet.stdout}, and kube_version is ${local.version}. It is left as it is: run upgrade-cluster.hcl." }
}

task "Say that the cluster did not answer" {
  run_once = true
  when     = local.stored_error != null
  warn { msg = "The cluster's own configuration could not be compared with the inventory: ${local.stored_error}" }
}

role "kubeadm/configure/drift" {}

task "Report other settings" {
  vars = { _drift = concat(kubeadm_compared.drift, local.is_control_plane && local.proxy_bypasses ? ["kube-proxy's server"] : []) }
  when = length(_drift) > 0
  warn {
    msg = join(" ", concat(
      ["${inventory_hostname} does not run with the inventory's settings: ${join(", ", _drift)}."],
      length(kubeadm_compared.refusals) > 0 ? kubeadm_compared.refusals : ["upgrade-cluster.hcl rolls them out."],
    ))
  }
}

block "The local balancer" {
  when = length(local.balancer_files) > 0

  role "kubeadm/configure/recall" {}

  task "Say that there is none" {
    when = !defined(local.record[local.balancer_pod])
    warn { msg = "${inventory_hostname} has no local balancer, so it depends on one control-plane host. upgrade-cluster.hcl gives it one." }
  }

  # The balancer reads its list anew by itself, and keeps its connections. A list that would lack a host which is out of reach stays.
  task "Tell the balancer of the control-plane hosts" {
    when = defined(local.record[local.balancer_pod]) && length(local.unknown_api_servers) == 0
    template {
      src  = "nginx.conf.tpl"
      dest = local.balancer_config
      mode = "0644"
    }
  }
}

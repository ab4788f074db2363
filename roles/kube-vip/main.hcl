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

  # Kubespray names the file .yml, and kube-vip's own guide .yaml.
  task "Look for a running pod" {
    loop = ["${kube_manifest_dir}/kube-vip.yml", "${kube_manifest_dir}/kube-vip.yaml"]
    stat {
      path         = item
      follow       = true
      get_checksum = false
    }
    register = "kube_vip_paths"
  }

  task "Read it" {
    loop = [for path in kube_vip_paths.results : path.item if path.stat.exists]
    slurp { src = item }
    register = "kube_vip_present"
    no_log   = true
  }

  block "Take over" {
    when = length(local.foreign_files) > 0

    task "Stop without permission" {
      when = !contains(kube_take_over, "kube-vip")
      fail { msg = "Something else wrote ${join(" and ", local.foreign_files)}, and that pod may hold the cluster's address. To replace it, set kube_take_over: [kube-vip], and try with --check --diff first." }
    }

    task "Name the settings that go" {
      when = length(local.dropped) > 0
      warn { msg = "The inventory turns off these settings of kube-vip on ${inventory_hostname}: ${join(", ", local.dropped)}." }
    }
  }

  task "Name the settings that stay" {
    when = length(local.kept_env) > 0
    warn { msg = "kube-vip on ${inventory_hostname} keeps settings that the inventory lacks: ${join(", ", keys(local.kept_env))}. Put them in kube_vip_extra_env, so that new hosts get them too; null there takes one away." }
  }

  task "Load the IPVS modules" {
    when = kube_vip_lb_enable && bool(try(kube_prepare_system, true))
    loop = ["ip_vs", "ip_vs_rr"]
    modprobe {
      name       = item
      persistent = "present"
    }
  }

  task "Write the static pod" {
    template {
      src  = "kube-vip.yml.tpl"
      dest = "${kube_manifest_dir}/kube-vip.yml"
      mode = "0640"
    }
    register = "kube_vip_manifest"
  }

  task "Remove the pod's other file" {
    when = kube_vip_paths.results[1].stat.exists
    file {
      path  = kube_vip_paths.results[1].item
      state = "absent"
    }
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

locals {
  files = { for file in try(kube_vip_present.results, []) : file.source => base64decode(file.content) }

  # Only this role writes the host alias in this way, since its first release.
  foreign_files = [for path, text in local.files : path if !strcontains(text, "- {ip: 127.0.0.1, hostnames: [kubernetes]}")]

  running_env = { for name, entries in { for entry in flatten([for text in local.files : try(yamldecode(text).spec.containers[0].env, [])]) : entry.name => entry... } :
  name => contains(["bgp_peerpass", "bgp_peers"], name) ? merge(entries[0], { value = sensitive(try(entries[0].value, null)) }) : entries[0] }

  kept_env = { for name, entry in local.running_env : name => entry if !contains(local.known, name) }

  # What the running pod has, and the inventory turns off.
  dropped = [for name, entry in local.running_env : name if(
    contains(local.known, name) && !defined(local.environment[name]) && !contains(["vip_cidr", "vip_address"], name) &&
    defined(entry.value) && !contains(["", try(local.defaults[name], "")], tostring(entry.value))
  )]
}

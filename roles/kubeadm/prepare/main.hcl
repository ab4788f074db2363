# Gets a new host ready for kubeadm.

block "The system" {
  when = kube_prepare_system

  task "Load the kernel modules" {
    loop = concat(["overlay", "br_netfilter"], kube_proxy_mode == "ipvs" ? ["ip_vs", "ip_vs_rr", "nf_conntrack"] : [])
    modprobe {
      name       = item
      persistent = "present"
    }
  }

  task "Set the kernel's parameters" {
    loop = merge(
      { "net.ipv4.ip_forward" = 1, "net.bridge.bridge-nf-call-iptables" = 1, "net.bridge.bridge-nf-call-ip6tables" = 1 },
      strcontains(kube_pods_subnet, ":") ? { "net.ipv6.conf.all.forwarding" = 1 } : {},
    )
    sysctl {
      name        = item.key
      value       = item.value
      sysctl_file = "/etc/sysctl.d/99-kubernetes.conf"
    }
  }

  task "Look for swap, fstab and containerd" {
    shell { cmd = "tail -n +2 /proc/swaps | grep -q . && echo swap; [ -f /etc/fstab ] && echo fstab; command -v containerd >/dev/null && echo containerd; true" }
    register     = "kubeadm_system"
    check_mode   = false
    changed_when = false
  }

  task "Turn swap off" {
    when = contains(kubeadm_system.stdout_lines, "swap")
    command { argv = ["swapoff", "-a"] }
  }

  task "Keep swap off" {
    when = contains(kubeadm_system.stdout_lines, "fstab")
    replace {
      path    = "/etc/fstab"
      regexp  = "^([^#\\s]+[ \\t]+\\S+[ \\t]+swap[ \\t].*)$"
      replace = "# \\1"
    }
  }

  task "Install the packages" {
    package {
      name         = difference(kube_packages, kubeadm_system.stdout_lines)
      update_cache = true
    }
    when = length(difference(kube_packages, kubeadm_system.stdout_lines)) > 0
  }

  task "Make containerd's folder" {
    file {
      path  = "/etc/containerd"
      state = "directory"
    }
  }

  task "Configure containerd" {
    template {
      src  = "containerd.toml.tpl"
      dest = "/etc/containerd/config.toml"
      mode = "0600"
    }
  }

  # Not a handler: the host is not a member yet, so a restart harms nothing, and it must come before kubeadm.
  task "Restart containerd" {
    service {
      name    = "containerd"
      state   = "restarted"
      enabled = true
    }
  }
}

task "Make the folders" {
  loop = [bin_dir, kube_manifest_dir]
  file {
    path  = item
    state = "directory"
  }
}

task "Copy the binaries" {
  when = kube_binaries_dir != null
  loop = local.binaries
  copy {
    src  = "${kube_binaries_dir}/${item}"
    dest = "${bin_dir}/${item}"
    mode = "0755"
  }
}

task "Download the binaries" {
  when = kube_binaries_dir == null
  loop = local.binaries
  get_url {
    url      = "${kube_download_url}/${item}"
    checksum = "sha256:${trimprefix(try(kube_checksums[item], "${kube_download_url}/${item}.sha256"), "sha256:")}"
    dest     = "${bin_dir}/${item}"
    mode     = "0755"
  }
}

block "The kubelet" {
  when = kube_prepare_system

  task "Write the kubelet's unit" {
    template {
      src  = "kubelet.service.tpl"
      dest = "/etc/systemd/system/kubelet.service"
      mode = "0644"
    }
  }

  task "Enable the kubelet" {
    service {
      name          = "kubelet"
      enabled       = true
      daemon_reload = true
    }
  }
}

task "Clear the old patches" {
  file {
    path  = local.patches_dir
    state = "absent"
  }
}

task "Make the patches' folder" {
  when = length(kubeadm_patches) > 0
  file {
    path  = local.patches_dir
    state = "directory"
  }
}

task "Write the patches" {
  loop = [for i, patch in kubeadm_patches : merge(patch, { number = i })]
  copy {
    content = json(item.patch)
    dest    = format("%s/%s%03d+%s.json", local.patches_dir, item.target, item.number, item.type)
    mode    = "0600"
  }
}

# Gives a host the kernel settings, packages and CNI plug-ins that a node needs. It restarts nothing.

block "The system" {
  when = kube_prepare_system

  task "Load the kernel modules" {
    loop = concat(
      ["overlay", "br_netfilter"],
      kube_proxy_mode == "ipvs" ? ["ip_vs", "ip_vs_${coalesce(kube_proxy_scheduler, "rr")}", "nf_conntrack"] : [],
    )
    modprobe {
      name       = item
      persistent = "present"
    }
  }

  task "Set the kernel's parameters" {
    loop = merge(
      { "net.ipv4.ip_forward" = 1, "net.bridge.bridge-nf-call-iptables" = 1, "net.bridge.bridge-nf-call-ip6tables" = 1 },
      local.has_ipv6 ? { "net.ipv6.conf.all.forwarding" = 1 } : {},
    )
    sysctl {
      name        = item.key
      value       = item.value
      sysctl_file = "/etc/sysctl.d/99-kubernetes.conf"
    }
  }

  # check-hosts has looked too, but before the hooks, which may have installed containerd or the CNI plug-ins.
  role "kubeadm/system/look" {}

  block "No swap" {
    when = kubelet_fail_swap_on

    task "Turn swap off" {
      when = contains(kubeadm_system.stdout_lines, "swap")
      shell { cmd = "${local.set_path}; swapoff -a" }
    }

    task "Keep swap off" {
      when = contains(kubeadm_system.stdout_lines, "fstab")
      replace {
        path    = "/etc/fstab"
        regexp  = "^([^#\\s]+[ \\t]+\\S+[ \\t]+swap[ \\t].*)$"
        replace = "# \\1"
      }
    }

    # systemd also turns on swap that is not in fstab, such as zram and partitions that it finds by their type.
    task "Mask swap.target" {
      file {
        path   = "${local.units}/swap.target"
        src    = "/dev/null"
        state  = "link"
        follow = false
      }
    }
  }

  task "Install the packages" {
    when        = length(difference(kube_packages, kubeadm_system.stdout_lines)) > 0
    environment = skip_http_proxy_on_os_packages ? {} : local.proxy_environment
    package {
      name         = difference(kube_packages, kubeadm_system.stdout_lines)
      update_cache = true
    }
  }

  role "kubeadm/system/cni-plugins" { when = !contains(kubeadm_system.stdout_lines, "cni-plugins") }
}

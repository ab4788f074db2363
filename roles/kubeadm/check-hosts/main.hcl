# Stops the run, before its first change, if a new host could not become a working node.

locals {
  red_hat     = ansible_os_family == "RedHat"
  found       = kubeadm_probe.stdout_lines
  can_get_cni = contains(local.found, "cni") || local.cni_archive != null || cni_download_url != null

  unfit = compact([
    !(local.red_hat && ansible_distribution != "Fedora" && contains(kube_packages, "containerd") && !contains(local.found, "containerd")) ? "" :
    "${ansible_distribution} has no package named containerd. Install containerd first, or add a repository and name its package in kube_packages.",
    !contains(local.found, "firewalld") || contains(kube_ignore_host_checks, "firewalld") ? "" :
    "firewalld is running, and would block the cluster's traffic. Turn it off, or open the ports and add firewalld to kube_ignore_host_checks.",
    !contains(local.found, "selinux") || contains(kube_ignore_host_checks, "selinux") ? "" :
    "SELinux is enforcing, and runner sets up no policy. Make it permissive, or set it up and add selinux to kube_ignore_host_checks.",
    local.can_get_cni || local.plugin != "flannel" ? "" :
    "flannel needs the CNI plug-ins. Put their archive in kube_binaries_dir as cni-plugins.tgz, or set cni_download_url.",
  ])
}

block "A new host" {
  when = kube_prepare_system && kubeadm_kind != "" && !contains(kubeadm_host.markers, "joined")

  task "Look at the system" {
    shell {
      cmd = <<-SH
        ! command -v containerd >/dev/null || echo containerd
        ! systemctl is-active --quiet firewalld 2>/dev/null || echo firewalld
        [ "$(getenforce 2>/dev/null)" != Enforcing ] || echo selinux
        [ ! -e ${quote("${kube_cni_bin_dir}/bridge")} ] || echo cni
      SH
    }
    register     = "kubeadm_probe"
    check_mode   = false
    changed_when = false
  }

  task "Judge the system" {
    set_fact { kubeadm_unfit = [for reason in local.unfit : "${inventory_hostname}: ${reason}"] }
  }
}

task "Refuse hosts that are not ready for Kubernetes" {
  run_once = true
  vars     = { _reasons = flatten([for name in ansible_play_hosts : try(hostvars[name].kubeadm_unfit, [])]) }
  assert {
    that     = length(_reasons) == 0
    fail_msg = join("\n", _reasons)
  }
}

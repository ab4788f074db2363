# Stops the run, before its first change, if a host could not be a working node: a new one or, with _upgrading, one that is to change.

locals {
  found       = kubeadm_probe.stdout_lines
  is_new_host = kubeadm_kind != "" && !contains(kubeadm_host.markers, "joined")

  lacks_containerd = ansible_os_family == "RedHat" && ansible_distribution != "Fedora" && contains(kube_packages, "containerd") && !contains(local.found, "containerd")
  can_get_cni      = contains(local.found, "cni") || local.cni_archive != null || cni_download_url != null

  unfit_system = compact([
    !local.lacks_containerd ? "" :
    "${ansible_distribution} has no package named containerd. Install containerd first, or add a repository and name its package in kube_packages.",
    !contains(local.found, "firewalld") || contains(kube_ignore_host_checks, "firewalld") ? "" :
    "firewalld is running, and would block the cluster's traffic. Turn it off, or open the ports and add firewalld to kube_ignore_host_checks.",
    !contains(local.found, "selinux") || contains(kube_ignore_host_checks, "selinux") ? "" :
    "SELinux is enforcing, and runner sets up no policy. Make it permissive, or set it up and add selinux to kube_ignore_host_checks.",
    local.can_get_cni || local.plugin != "flannel" ? "" :
    "flannel needs the CNI plug-ins. Put their archive in kube_binaries_dir as cni-plugins.tgz, or set cni_download_url.",
  ])

  other_kubelets = [for line in local.found : trimprefix(line, "drop-in ") if kube_prepare_system && startswith(line, "drop-in ")]
  kubelet_wants  = deepmerge(local.kubelet_configuration, local.kubelet_patch)
  skips_system_check = length(intersect(["all", "systemverification"], [for name in concat(kubeadm_ignore_preflight_errors, flatten([
    for path in [["InitConfiguration", "nodeRegistration"], ["JoinConfiguration", "nodeRegistration"], ["UpgradeConfiguration", "apply"]] :
    try(kubeadm_config[path[0]][path[1]].ignorePreflightErrors, [])
  ])) : lower(name)])) > 0
  allows_cgroup_v1 = local.minor < 35 || !bool(try(local.kubelet_wants.failCgroupV1, true)) && local.skips_system_check

  unfit_kubelet = compact([
    length(local.other_kubelets) == 0 ? "" :
    "${join(" and ", local.other_kubelets)} would start another kubelet than ${bin_dir}/kubelet. Remove that file or its package, or set bin_dir to that kubelet's folder.",
    !contains(local.found, "cgroup-v1") || local.allows_cgroup_v1 ? "" :
    "Kubernetes ${local.version} refuses cgroup v1. Boot with cgroup v2, or set failCgroupV1: false in kubelet_config_extra_args and add SystemVerification to kubeadm_ignore_preflight_errors.",
    !contains(local.found, "cgroup-v1") || try(local.kubelet_wants.memorySwap.swapBehavior, "") != "LimitedSwap" ? "" :
    "With LimitedSwap, a kubelet does not start on cgroup v1. Set kubelet_swap_behavior: NoSwap, or boot with cgroup v2.",
    !local.is_new_host || local.minor <= tonumber(split(".", local.cluster_version)[1]) ? "" :
    "The cluster runs ${local.cluster_version}, and a kubelet of ${local.version} must not be newer. Run upgrade-cluster.hcl first, or join with the cluster's kube_version.",
  ])
}

block "A host that is to change" {
  when = local.is_new_host || try(_upgrading, false)

  task "Look at the system" {
    environment = { BIN_DIR = bin_dir }
    shell {
      cmd = <<-SH
        ${local.set_path}
        ! command -v containerd >/dev/null || echo containerd
        ! systemctl is-active --quiet firewalld 2>/dev/null || echo firewalld
        [ "$(getenforce 2>/dev/null)" != Enforcing ] || echo selinux
        [ ! -e ${quote("${kube_cni_bin_dir}/bridge")} ] || echo cni
        [ ! -d /sys/fs/cgroup/memory ] || [ -e /sys/fs/cgroup/cgroup.controllers ] || echo cgroup-v1
        seen=
        for file in /etc/systemd/system/kubelet.service.d/*.conf /usr/lib/systemd/system/kubelet.service.d/*.conf /lib/systemd/system/kubelet.service.d/*.conf; do
          # A file hides those of its name in the later folders.
          case $seen in *"/$${file##*/}/"*) continue ;; esac
          [ -e "$file" ] || continue
          seen=$seen/$${file##*/}/
          ! grep '^ExecStart=.' "$file" | grep -qvF "$BIN_DIR/kubelet" || echo "drop-in $file"
        done
      SH
    }
    register     = "kubeadm_probe"
    check_mode   = false
    changed_when = false
  }

  task "Judge the system" {
    set_fact {
      kubeadm_unfit = [for reason in concat(local.is_new_host && kube_prepare_system ? local.unfit_system : [], local.unfit_kubelet) : "${inventory_hostname}: ${reason}"]
    }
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

# What a host's system gets.

variable "kube_prepare_system" {
  description = "Set up kernel modules, sysctls, swap, containerd and the kubelet's unit. Turn it off for images that have them."
  type        = bool
  default     = true

  validation {
    condition     = kube_prepare_system || length(containerd_registries_mirrors) + length(containerd_registry_auth) == 0
    error_message = "With kube_prepare_system off, containerd's mirrors and logins are not written."
    warning       = true
  }
}

variable "kube_packages" {
  description = "The packages that a new host gets. containerd is left out where it is installed."
  type        = list(string)
  default     = ["containerd", "conntrack", "iptables"]
}

variable "kube_ignore_host_checks" {
  description = "Of firewalld and selinux, those that you have set up for Kubernetes yourself."
  type        = list(string)
  default     = []

  validation {
    loop          = kube_ignore_host_checks
    condition     = contains(["firewalld", "selinux"], item)
    error_message = "Name firewalld or selinux, not ${item}."
  }
}

variable "auto_renew_certificates" {
  description = "A timer on each control-plane host renews its certificates before they expire."
  type        = bool
  default     = false
}

variable "auto_renew_certificates_systemd_calendar" {
  description = "When the timer looks; by default on a month's first Monday."
  type        = string
  default     = "Mon *-*-1,2,3,4,5,6,7 03:00:00"
}

locals {
  units         = "/etc/systemd/system"
  in_kube_slice = "[Service]\nSlice=kube.slice\n"

  kubelet_files = merge(
    { "${local.units}/kubelet.service" = templatefile("kubelet.service.tpl", {}) },
    kube_reserved ? { "${local.units}/kubelet.service.d/slice.conf" = local.in_kube_slice } : {},
  )

  renewal_script = "${bin_dir}/k8s-certs-renew.sh"
  renewal_timer  = "${local.units}/k8s-certs-renew.timer"
  renewal_files = auto_renew_certificates ? {
    (local.renewal_script)                   = templatefile("k8s-certs-renew.sh.tpl", {})
    "${local.units}/k8s-certs-renew.service" = templatefile("k8s-certs-renew.service.tpl", {})
    (local.renewal_timer)                    = templatefile("k8s-certs-renew.timer.tpl", {})
  } : {}
}

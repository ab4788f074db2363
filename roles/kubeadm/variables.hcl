# The switch, and where things are on a host. The settings are in variables/, by subject.

variable "kube_bootstrap" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "kube_version" {
  description = "The version for new hosts, with or without the v. upgrade-cluster.hcl brings members to it."
  type        = string
  default     = "1.34.3"

  validation {
    condition     = match(kube_version, "v?1\\.\\d+\\.\\d+$") && version(kube_version, "1.31", ">=")
    error_message = "Write a whole version, such as 1.34.3. The v1beta4 configuration needs 1.31 or later."
  }
}

variable "cluster_name" {
  description = "The cluster's name."
  type        = string
  default     = "cluster.local"
}

variable "bin_dir" {
  description = "Where the binaries go."
  type        = string
  default     = "/usr/local/bin"
}

variable "kube_config_dir" {
  description = "Where kubeadm keeps the host's credentials."
  type        = string
  default     = "/etc/kubernetes"
}

variable "kube_manifest_dir" {
  description = "The kubelet's folder for static pods."
  type        = string
  default     = "${kube_config_dir}/manifests"
}

variable "kube_vip_enabled" {
  type    = bool
  default = false
}

locals {
  version          = "v${trimprefix(kube_version, "v")}"
  node_name        = lower(inventory_hostname)
  is_control_plane = contains(group_names, "kube_control_plane")
  config_file      = "${kube_config_dir}/runner-kubeadm.yaml"
  state_dir        = coalesce(runner_state_dir, "/var/lib/runner")

  # The markers are empty files in a folder whose name carries the format's version. A finished host has none.
  markers      = "${local.state_dir}/kubeadm-v1"
  survey_paths = [kube_config_dir, kube_manifest_dir, local.markers]

  # The same for the host in item, whose own variables may differ.
  other_survey_paths = [
    try(hostvars[item].kube_config_dir, "/etc/kubernetes"),
    try(hostvars[item].kube_manifest_dir, "${try(hostvars[item].kube_config_dir, "/etc/kubernetes")}/manifests"),
    "${try(coalesce(hostvars[item].runner_state_dir), "/var/lib/runner")}/kubeadm-v1",
  ]

  installing = defined(kubeadm_host) && kubeadm_host.founds && kubeadm_kind == "init"

  # The marker is written by the same command, so a cut connection cannot separate the two. What a failed
  # kubeadm leaves behind is reset at once, while it is certain to be ours, so that the next run can try again.
  run_kubeadm = <<-SH
    PATH=${quote(bin_dir)}:$PATH:/usr/local/sbin:/usr/sbin:/sbin
    kubeadm ${kubeadm_host.founds ? "init --skip-token-print" : "join"} --config ${quote(local.config_file)} && : >${quote("${local.markers}/joined")} && exit
    [ ! -e ${quote("${kube_config_dir}/kubelet.conf")} ] || kubeadm reset --force >/dev/null 2>&1
    exit 1
  SH
}

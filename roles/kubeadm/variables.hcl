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

  validation {
    condition     = !match(kube_version, "v?1\\.\\d+\\.\\d+$") || local.minor <= local.newest_minor
    error_message = "runner knows Kubernetes up to 1.${local.newest_minor}, and not ${kube_version}. Its kubeadm and kubelet may want other settings and images: read its release notes first."
    warning       = true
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
  minor            = try(tonumber(split(".", kube_version)[1]), 0)
  node_name        = lower(inventory_hostname)
  is_control_plane = contains(group_names, "kube_control_plane")
  config_file      = "${kube_config_dir}/runner-kubeadm.yaml"
  state_dir        = coalesce(runner_state_dir, "/var/lib/runner")

  # The markers are empty files in a folder whose name carries the format's version. A finished host has none.
  markers = "${local.state_dir}/kubeadm-v1"

  # kube_config_dir, kube_manifest_dir and the markers of the host in item, whose own variables may differ.
  other_survey_paths = [
    try(hostvars[item].kube_config_dir, "/etc/kubernetes"),
    try(hostvars[item].kube_manifest_dir, "${try(hostvars[item].kube_config_dir, "/etc/kubernetes")}/manifests"),
    "${try(coalesce(hostvars[item].runner_state_dir), "/var/lib/runner")}/kubeadm-v1",
  ]

  # The control-plane hosts outside the run that are still worth asking.
  other_control_planes = difference(
    groups.kube_control_plane,
    union(ansible_play_hosts_all, [for result in try(kubeadm_reached.results, []) : result.item if try(result.unreachable, false)]),
  )

  installing = defined(kubeadm_host) && kubeadm_host.installs

  new_pki   = "${kube_config_dir}/runner-new-pki"
  given_pki = "${kube_config_dir}/runner-given-pki"
  run_kubeadm_args = concat(
    [bin_dir, kube_config_dir, local.pki_dir, local.given_pki, "${local.markers}/joined"],
    kubeadm_host.founds ? ["init", "--skip-token-print"] : ["join"], ["--config", local.config_file],
  )

  set_path               = "PATH=${quote(bin_dir)}:$PATH:/usr/local/sbin:/usr/sbin:/sbin"
  set_control_hosts_path = "PATH=${quote(try(hostvars[kubeadm_cluster.control_host].bin_dir, "/usr/local/bin"))}:$PATH"

  # What a command starts with that gives kubeadm its standard input as "$config".
  config_from_stdin = <<-SH
    set -e
    ${local.set_path}
    config=$(mktemp)
    trap 'rm -f "$config"' EXIT
    cat >"$config"
  SH
}

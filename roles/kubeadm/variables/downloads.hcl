# Where programs and images come from.

variable "kube_binaries_dir" {
  description = "A folder on the control machine with kubeadm, kubelet and kubectl, instead of downloading them."
  type        = string
  default     = null
}

variable "kube_download_url" {
  description = "The folder that the binaries are downloaded from."
  type        = string
  default     = "https://dl.k8s.io/release/${local.version}/bin/linux/${local.architecture}"
}

variable "kube_checksums" {
  description = "Each binary's SHA-256, by name. Without one, the .sha256 file beside it is used."
  type        = map(string)
  default     = {}
}

variable "kube_cni_manifest" {
  description = "The pod network's manifest on the control machine, applied once, to a new cluster. It wins over kube_network_plugin."
  type        = string
  default     = null
}

variable "kube_cni_bin_dir" {
  description = "Where containerd finds the CNI plug-ins."
  type        = string
  default     = "/opt/cni/bin"
}

variable "cni_version" {
  description = "The version of the CNI plug-ins."
  type        = string
  default     = "1.9.1"
}

variable "cni_download_url" {
  description = "Their archive. By default upstream's, unless Kubernetes' own programs come from a folder or a mirror."
  type        = string
  default = (kube_binaries_dir != null || !startswith(kube_download_url, "https://dl.k8s.io/") ? null :
  "https://github.com/containernetworking/plugins/releases/download/v${local.cni_version}/cni-plugins-linux-${local.architecture}-v${local.cni_version}.tgz")
}

variable "cni_binary_checksum" {
  description = "The archive's SHA-256. Without one, the .sha256 file beside it is used."
  type        = string
  default     = try(local.cni_checksums["${local.cni_version} ${local.architecture}"], null)
}

variable "kube_image_repo" {
  description = "Takes the place of registry.k8s.io."
  type        = string
  default     = "registry.k8s.io"
}

variable "etcd_image_tag" {
  description = "etcd's tag. By default kubeadm chooses, so that an upgrade moves it."
  type        = string
  default     = null

  validation {
    condition     = image_registry == null || contains(keys(local.kubeadm_tags), local.version) || etcd_image_tag != null && coredns_image_tag != null
    error_message = "runner images may list other tags of etcd and CoreDNS than kubeadm ${local.version} pulls. Compare with kubeadm config images list, or set etcd_image_tag and coredns_image_tag."
    warning       = true
  }

  validation {
    condition     = local.minor < 36 || etcd_image_tag == null || !match(etcd_image_tag, "v?3\\.[0-5]\\.")
    error_message = "From 1.36 on, kubeadm gives etcd flags that only 3.6 and later know. Name a later etcd, or leave the tag to kubeadm."
  }
}

variable "coredns_image_tag" {
  description = "The same for CoreDNS."
  type        = string
  default     = null
}

variable "pod_infra_image_tag" {
  description = "The pause image's tag: 3.10.1, and from 1.36 on that of kubeadm."
  type        = string
  default     = local.minor < 36 ? "3.10.1" : local.tags.pause
}

variable "k8s_image_pull_policy" {
  description = "When kubeadm pulls its images: Always, IfNotPresent or Never."
  type        = string
  default     = null
}

locals {
  architecture = lookup({ x86_64 = "amd64", aarch64 = "arm64" }, ansible_architecture, ansible_architecture)
  binaries     = concat(["kubeadm", "kubelet"], local.is_control_plane ? ["kubectl"] : [])

  cni_version = trimprefix(cni_version, "v")
  cni_archive = kube_binaries_dir != null && fileexists("${kube_binaries_dir}/cni-plugins.tgz") ? "${kube_binaries_dir}/cni-plugins.tgz" : null
  cni_checksums = {
    "1.9.1 amd64" = "b98f74a0f8522f0a83867178729c1aa70f2158f90c45a2ca8fa791db1c76b303"
    "1.9.1 arm64" = "56171987d3947707c3563db2f4001bccaf50fd63468611b9f3cbecb1375ee7ec"
  }

  # What kubeadm chooses, for one release of each minor version. Only runner images depends on those of etcd and CoreDNS.
  kubeadm_tags = {
    "v1.33.4"  = { etcd = "3.5.21-0", coredns = "v1.12.0", pause = "3.10" }
    "v1.34.3"  = { etcd = "3.6.5-0", coredns = "v1.12.1", pause = "3.10.1" }
    "v1.35.12" = { etcd = "3.6.6-0", coredns = "v1.13.1", pause = "3.10.1" }
    "v1.36.8"  = { etcd = "3.6.8-0", coredns = "v1.14.2", pause = "3.10.2" }
    "v1.37.3"  = { etcd = "3.7.0-0", coredns = "v1.14.6", pause = "3.10.2" }
  }
  newest_minor  = 37
  nearest_minor = min(max(local.minor, 33), local.newest_minor)
  tags          = [for release, tags in local.kubeadm_tags : tags if startswith(release, "v1.${local.nearest_minor}.")][0]

  etcd_image    = image("${kube_image_repo}/etcd:${coalesce(etcd_image_tag, local.tags.etcd)}")
  coredns_image = image("${kube_image_repo}/coredns/coredns:${coalesce(coredns_image_tag, local.tags.coredns)}")
  pause_image   = image("${kube_image_repo}/pause:${pod_infra_image_tag}")
  registry = dirname(concat(
    [for name in ["apiserver", "controller-manager", "scheduler", "proxy"] : image("${kube_image_repo}/kube-${name}:${local.version}")],
    [image("${kube_image_repo}/pause:${local.tags.pause}")],
  )[0])
}

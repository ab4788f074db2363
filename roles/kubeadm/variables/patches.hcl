# kubeadm's patches, in both of Kubespray's shapes.

variable "kubeadm_patches" {
  description = "A list with target (such as etcd), type (strategic, merge or json) and patch; or {enabled: true, source_dir: FOLDER}."
  type        = any
  default     = []

  validation {
    loop          = local.listed_patches
    condition     = length(setsubtract(keys(item), ["target", "type", "patch"])) == 0 && defined(item.patch)
    error_message = "A patch has target, patch and perhaps type, and nothing else."
  }

  validation {
    loop          = local.listed_patches
    condition     = match(item.target, "[a-z-]+$") && contains(["strategic", "merge", "json"], item.type)
    error_message = "A patch's target is such as etcd or kube-apiserver, and its type is strategic, merge or json."
  }

  validation {
    condition     = !local.patches_are_files || length(setsubtract(keys(kubeadm_patches), ["enabled", "source_dir", "dest_dir"])) == 0
    error_message = "Write a list of patches, or a map with enabled and source_dir."
  }

  validation {
    loop          = local.patch_names
    condition     = match(item, local.patch_name)
    error_message = "kubeadm would ignore ${item}. Name it as TARGET+TYPE.yaml, such as kube-apiserver+strategic.yaml."
  }
}

locals {
  patches_dir       = "${kube_config_dir}/runner-patches"
  patches_are_files = can(keys(kubeadm_patches))

  listed_patches = local.patches_are_files ? [] : [for patch in kubeadm_patches : merge({ target = "", type = "strategic" }, patch)]

  patch_source = try(kubeadm_patches.source_dir, "${inventory_dir}/patches")
  patch_names  = local.patches_are_files && bool(try(kubeadm_patches.enabled, false)) ? fileset(local.patch_source, "*.{yaml,json}") : []
  patch_name = format("^(%s)[^.+]*(?:\\+(strategic|merge|json))?\\.(yaml|json)$",
  "etcd|kube-apiserver|kube-controller-manager|kube-scheduler|kubeletconfiguration|corednsdeployment")

  # kubeadm applies them in the order of their names, so the role's own, with a dash, come before the numbered ones.
  patch_files = merge(
    length(local.kubelet_patch) > 0 ? { "kubeletconfiguration-settings+merge.json" = json(local.kubelet_patch) } : {},
    # The API server reads these files only when it starts, so a new content must make a new pod.
    local.is_control_plane && length(local.api_server_files) > 0 ? {
      "kube-apiserver-files+merge.json" = json({ metadata = { annotations = { "runner.io/files" = sha256(json(local.api_server_files)) } } })
    } : {},
    { for i, patch in local.listed_patches : format("%s%03d+%s.json", patch.target, i, patch.type) => json(patch.patch) },
    { for i, name in local.patch_names :
      format("%s%03d+%s.yaml", regex(local.patch_name, name)[0], i, coalesce(regex(local.patch_name, name)[1], "strategic")) =>
      file("${local.patch_source}/${name}")
    },
  )
}

# Installs Kubernetes' programs in kube_version: all that the host needs, or those named in _binaries.

task "Make the programs' folder" {
  file {
    path  = bin_dir
    state = "directory"
  }
}

task "Copy the binaries" {
  when = kube_binaries_dir != null
  loop = try(_binaries, local.binaries)
  copy {
    src  = "${kube_binaries_dir}/${item}"
    dest = "${bin_dir}/${item}"
    mode = "0755"
  }
}

task "Download the binaries" {
  when        = kube_binaries_dir == null
  loop        = try(_binaries, local.binaries)
  environment = local.proxy_environment
  get_url {
    url      = "${kube_download_url}/${item}"
    checksum = "sha256:${trimprefix(try(kube_checksums[item], "${kube_download_url}/${item}.sha256"), "sha256:")}"
    dest     = "${bin_dir}/${item}"
    mode     = "0755"
  }
}

# Installs Kubernetes' programs of kube_version in bin_dir, or in the folder _into.

task "Make the programs' folder" {
  file {
    path  = try(_into, bin_dir)
    state = "directory"
  }
}

task "Copy the binaries" {
  when = kube_binaries_dir != null
  loop = local.binaries
  copy {
    src  = "${kube_binaries_dir}/${item}"
    dest = "${try(_into, bin_dir)}/${item}"
    mode = "0755"
  }
}

task "Download the binaries" {
  when        = kube_binaries_dir == null
  loop        = local.binaries
  environment = local.proxy_environment
  get_url {
    url      = "${kube_download_url}/${item}"
    checksum = "sha256:${trimprefix(try(kube_checksums[item], "${kube_download_url}/${item}.sha256"), "sha256:")}"
    dest     = "${try(_into, bin_dir)}/${item}"
    mode     = "0755"
  }
}

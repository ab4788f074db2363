# Installs the reference CNI plug-ins, which come with neither containerd nor the kubelet.

locals {
  cni_download = "${local.state_dir}/cni-plugins.tgz"
}

task "Make the plug-ins' folder" {
  loop = [kube_cni_bin_dir, local.state_dir]
  file {
    path  = item
    state = "directory"
  }
}

task "Unpack the plug-ins" {
  when = local.cni_archive != null
  unarchive {
    src  = local.cni_archive
    dest = kube_cni_bin_dir
  }
}

block "From the web" {
  when = local.cni_archive == null && cni_download_url != null

  task "Download the plug-ins" {
    environment = local.proxy_environment
    get_url {
      url      = cni_download_url
      checksum = "sha256:${trimprefix(coalesce(cni_binary_checksum, "${cni_download_url}.sha256"), "sha256:")}"
      dest     = local.cni_download
    }
  }

  task "Unpack the download" {
    when = !ansible_check_mode
    unarchive {
      src        = local.cni_download
      remote_src = true
      dest       = kube_cni_bin_dir
    }
  }

  task "Remove the download" {
    file {
      path  = local.cni_download
      state = "absent"
    }
  }
}

task "Say that there are none" {
  when = local.cni_archive == null && cni_download_url == null
  warn { msg = "${inventory_hostname} has no CNI plug-ins. If the pod network needs them, put cni-plugins.tgz in kube_binaries_dir, or set cni_download_url." }
}

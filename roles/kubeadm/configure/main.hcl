# Writes every file that the settings come to, and removes those that they no longer do. It restarts nothing.

locals {
  # kubeadm/balancer looks after the balancer's pod.
  recorded_files = [for name in keys(coalesce(local.record, {})) : name if startswith(name, "/") && name != local.balancer_pod]

  # Files of the system stay when kube_prepare_system is turned off: they are then somebody else's.
  own_files = [for path in local.recorded_files : path if(
    kube_prepare_system || startswith(path, kube_config_dir) || strcontains(path, "k8s-certs-renew")
  )]

  obsolete = difference(concat(kubeadm_old_patches.files[*].path, local.own_files), keys(local.files))
}

role "kubeadm/configure/recall" {}

task "Look for old patches" {
  find { paths = [local.patches_dir] }
  register = "kubeadm_old_patches"
}

task "Stop renewing certificates" {
  when = contains(local.obsolete, local.renewal_timer)
  shell {
    cmd     = "systemctl disable --now k8s-certs-renew.timer"
    removes = local.renewal_timer
  }
}

task "Remove the files of former settings" {
  loop = local.obsolete
  file {
    path  = item
    state = "absent"
  }
}

task "Make the folders" {
  loop = distinct(concat([kube_manifest_dir, local.patches_dir], [for path in keys(local.files) : dirname(path)]))
  file {
    path  = item
    state = "directory"
  }
}

task "Write the files" {
  loop = keys(local.files)
  copy {
    content = local.files[item]
    dest    = item
    mode    = item == local.renewal_script ? "0755" : startswith(item, local.units) && !endswith(item, "proxy.conf") ? "0644" : "0600"
  }
}

block "The control plane" {
  when = local.is_control_plane

  task "Write kubeadm's configuration" {
    template {
      src  = "init.yaml.tpl"
      dest = local.config_file
      mode = "0600"
    }
  }

  role "kubeadm/configure/encryption" {}

  task "Start the timer that renews certificates" {
    when = auto_renew_certificates
    service {
      name          = "k8s-certs-renew.timer"
      state         = "started"
      enabled       = true
      daemon_reload = true
    }
  }
}

task "Enable the kubelet" {
  when = kube_prepare_system
  service {
    name          = "kubelet"
    enabled       = true
    daemon_reload = true
  }
}

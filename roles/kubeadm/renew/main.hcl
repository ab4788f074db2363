# Renews one control-plane host's certificates, and restarts the programs that hold them.

locals {
  serving = anytrue([for member in coalesce(kubeadm_state.etcd_members, []) : member.healthy && member.name == kubeadm_state.etcd.name])
  serials = [for certificate in kubeadm_state.certificates : certificate.serial if !certificate.authority]
  stale   = [for certificate in kubeadm_renewed.certificates : certificate.name if contains(local.serials, certificate.serial)]
}

task "Look at the control plane" {
  kubeadm_info {
    renew_after  = certificates_min_age
    config_dir   = kube_config_dir
    manifest_dir = kube_manifest_dir
  }
  register = "kubeadm_state"
}

task "Look for a renewal that was cut off" {
  stat { path = local.renewing }
  register = "kubeadm_renewing"
}

task "Make sure that the host has a control plane" {
  assert {
    that     = kubeadm_state.exists
    fail_msg = "kubeadm runs no control plane on ${inventory_hostname}. Leave the host out with -l, or run cluster.hcl first."
  }
}

task "Leave new certificates alone" {
  when = length(kubeadm_state.certificates_due) == 0 && !kubeadm_renewing.stat.exists
  debug { msg = "The certificates are younger than ${certificates_min_age}. To renew them anyway, add -e certificates_min_age=0." }
}

block "Renew" {
  when = length(kubeadm_state.certificates_due) > 0 || kubeadm_renewing.stat.exists

  # With a member down already, the restart of this one could stop the whole cluster. If this one is down, nothing is lost.
  task "Make sure that etcd can spare this member" {
    when = kubeadm_state.etcd != null && !kubeadm_renewing.stat.exists && local.serving
    assert {
      that     = alltrue([for member in kubeadm_state.etcd_members : member.healthy])
      fail_msg = "Another member of etcd is down. Mend it first, or renew that host alone with -l: ${join("; ", kubeadm_state.problems)}"
    }
  }

  task "Make the state's folder" {
    file {
      path  = dirname(local.renewing)
      state = "directory"
    }
  }

  task "Note that the renewal has begun" {
    copy {
      content = ""
      dest    = local.renewing
    }
  }

  task "Renew the certificates" {
    shell { cmd = "${local.set_path}; kubeadm certs renew all" }
  }

  block "Check them" {
    when = !ansible_check_mode

    task "Read the new certificates" {
      kubeadm_info {
        health       = false
        config_dir   = kube_config_dir
        manifest_dir = kube_manifest_dir
      }
      register = "kubeadm_renewed"
    }

    task "Make sure that all are new" {
      assert {
        that     = length(local.stale) == 0
        fail_msg = "kubeadm did not renew ${join(", ", local.stale)}. It needs the key of the authority that signs them."
      }
    }
  }

  task "Restart the control plane" {
    script {
      src  = "static-pods.sh"
      args = concat(["restart", bin_dir, kube_config_dir, "kube-vip"], local.control_plane_programs)
    }
  }

  # Where all certificates had expired, etcd has no quorum until most hosts have new ones.
  role "kubeadm/cluster/await" { when = length(kubeadm_state.problems) == 0 }

  task "Note that the renewal is over" {
    file {
      path  = local.renewing
      state = "absent"
    }
  }
}

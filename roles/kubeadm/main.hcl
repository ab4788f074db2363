# Creates a cluster with kubeadm, and joins the hosts that are new. A host that is a member already is left as it is.

role "kubeadm/survey" {}

task "Refuse what would harm the cluster" {
  assert {
    that     = length(kubeadm_host.obstacles) == 0
    fail_msg = join("\n", kubeadm_host.obstacles)
  }
}

block "Members" {
  when = kubeadm_host.member && kubeadm_kind == ""

  task "Ask for the version" {
    shell { cmd = "PATH=${quote(bin_dir)}:$PATH; kubelet --version" }
    register     = "kubeadm_kubelet"
    check_mode   = false
    changed_when = false
    failed_when  = false
  }

  task "Report another version" {
    when = kubeadm_kubelet.rc == 0 && !endswith(kubeadm_kubelet.stdout, " ${local.version}")
    debug { msg = "This host runs ${kubeadm_kubelet.stdout}, and kube_version is ${local.version}. It is left as it is: upgrade it with kubeadm." }
  }
}

block "New hosts" {
  when = kubeadm_kind != ""

  task "Make the markers' folder" {
    file {
      path  = local.markers
      state = "directory"
    }
  }

  # Each marker is written once its step is over, so that a run that dies goes on from there.
  task "Note that the host is new" {
    loop = concat([kubeadm_kind], kubeadm_host.founds ? ["founder"] : [])
    copy {
      content = ""
      dest    = "${local.markers}/${item}"
    }
  }

  block "Before kubeadm" {
    when = !contains(kubeadm_host.markers, "prepared")

    phase "pre_init" { when = kubeadm_kind == "init" }
    phase "pre_join" { when = kubeadm_kind == "join" }

    task "Note that its hooks have run" {
      copy {
        content = ""
        dest    = "${local.markers}/prepared"
      }
    }
  }

  block "kubeadm" {
    when = !contains(kubeadm_host.markers, "joined")

    role "kubeadm/prepare" {}
    role "kubeadm/init" { when = kubeadm_host.founds }
    role "kubeadm/join" { when = !kubeadm_host.founds }
  }

  phase "post_join" { when = kubeadm_kind == "join" }

  task "Note that the host is finished" {
    when = !kubeadm_host.founds
    file {
      path  = local.markers
      state = "absent"
    }
  }
}

# Creates a cluster with kubeadm, and joins the hosts that are new. Nothing is restarted on a host that has joined.
#
# Its parts are grouped by job. cluster/ has what every playbook needs; system/, configure/, create/ and balancer/ make a node;
# upgrade/, leave/, etcd/, renew and move-endpoint belong to the other playbooks. The parts that apply objects keep
# their names at the top, since a role's name is the key of its record.

role "kubeadm/configure/preview" {}
role "kubeadm/cluster/lock" {}
role "kubeadm/cluster/survey" {}

task "Refuse what would harm the cluster" {
  assert {
    that     = length(kubeadm_host.refusals) == 0
    fail_msg = join("\n", kubeadm_host.refusals)
  }
}

# This playbook must still be able to mend kube-vip while the API is out of reach.
role "kubeadm/cluster/stored" {
  when = length(kubeadm_cluster.running) > 0
  vars = { _api_may_be_down = true }
}

role "kubeadm/check-hosts" { when = anytrue([for host in kubeadm_cluster.hosts : host.kind != ""]) }
role "kubeadm/configure/member" { when = kubeadm_host.member && kubeadm_kind == "" }

block "New hosts" {
  when = kubeadm_kind != ""

  task "Make sure that the cluster has answered" {
    when = length(kubeadm_cluster.running) > 0
    assert {
      that     = local.stored_error == null
      fail_msg = "No host can join, since the cluster's configuration could not be read: ${coalesce(local.stored_error, "-")}"
    }
  }

  task "Make the markers' folder" {
    file {
      path  = local.markers
      state = "directory"
    }
  }

  # Each marker is written once its step is over, so that a run that dies goes on from there.
  task "Note that the host is new" {
    loop = concat([kubeadm_kind], kubeadm_host.founds ? ["founder"] : [], kubeadm_host.installs ? ["installer"] : [])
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

    role "kubeadm/system" {}
    role "kubeadm/system/binaries" {}
    role "kubeadm/configure" {}
    role "kubeadm/system/restart-containerd" {}

    # Before kubeadm, so that a run which goes on later with other settings does not claim those.
    role "kubeadm/configure/drift" {}
    role "kubeadm/configure/record" { vars = { _unsure = kubeadm_compared.unshared } }

    role "kubeadm/create/init" { when = kubeadm_host.founds }
    role "kubeadm/create/join" { when = !kubeadm_host.founds }
  }

  role "kubeadm/balancer" { when = local.balanced }
}

task "Label and taint the node" {
  when        = length(node_labels) + length(node_taints) > 0
  delegate_to = kubeadm_cluster.control_host
  kube_node {
    name   = local.node_name
    labels = node_labels
    taints = node_taints
  }
}

phase "post_join" { when = kubeadm_kind == "join" }

role "kubeadm/cluster/await-nodes" {
  when = kubeadm_kind == "join"
  vars = { _hosts = [inventory_hostname], _has_network = false }
}

task "Note that the host is part of a new cluster" {
  when = kubeadm_kind == "init"
  set_fact { kubeadm_is_in = true }
}

task "Note that the host is finished" {
  when = kubeadm_kind != "" && !kubeadm_host.installs
  file {
    path  = local.markers
    state = "absent"
  }
}

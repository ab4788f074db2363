# Upgrades one host. Each step can be repeated, so a host that was cut off simply starts over, without its pre_upgrade hooks.

locals {
  is_changing = contains(kubeadm_upgrade.changing, inventory_hostname)
  is_begun    = contains(kubeadm_upgrade_markers, "begun")
  drains      = drain_nodes && kubeadm_node_count > 1

  # A node that was cordoned before its upgrade stays so.
  uncordons = contains(kubeadm_upgrade_markers, "uncordon") || !local.is_begun && local.drains && !try(kubeadm_node.resources[0].spec.unschedulable, false)

  # The control-plane nodes were seen to be ready, but for one that this run is to mend.
  upgrade_file = "${kube_config_dir}/runner-upgrade.yaml"
  upgrade_document = deepmerge({
    apiVersion = "kubeadm.k8s.io/v1beta4"
    kind       = "UpgradeConfiguration"
    apply      = { kubernetesVersion = local.version, patches = { directory = local.patches_dir } }
    node       = { patches = { directory = local.patches_dir } }
    }, kubeadm_config.UpgradeConfiguration, { for command in ["apply", "node"] : command => { ignorePreflightErrors = union(
      concat(["ControlPlaneNodesReady"], kubeadm_ignore_preflight_errors), try(kubeadm_config.UpgradeConfiguration[command].ignorePreflightErrors, []),
  ) } })
}

block "Before the upgrade" {
  when = !local.is_begun

  task "Look at the node" {
    delegate_to = kubeadm_cluster.control_host
    kube_info {
      kind = "Node"
      name = local.node_name
    }
    register = "kubeadm_node"
  }

  phase "pre_upgrade" {}

  task "Note that its hooks have run" {
    loop = concat(local.uncordons ? ["uncordon"] : [], ["begun"])
    copy {
      content = ""
      dest    = "${local.upgrade_markers}/${item}"
    }
  }
}

block "The upgrade" {
  when = local.is_changing

  # The kubelet comes later, since it must not be newer than the API server.
  role "kubeadm/binaries" { vars = { _binaries = ["kubeadm"] } }

  task "Make sure that it is the right kubeadm" {
    shell { cmd = "PATH=${quote(bin_dir)}:$PATH; version=$(kubeadm version -o short) && echo \"kubeadm is $version, and kube_version is ${local.version}.\" && [ $${version%%[-+]*} = ${local.version} ]" }
    changed_when = false
  }

  role "kubeadm/drain" {
    when = local.drains
    vars = { _api_host = kubeadm_cluster.control_host }
  }

  role "kubeadm/system" {}
  role "kubeadm/configure" {}
  role "kubeadm/restart-containerd" {}

  task "Write the upgrade's configuration" {
    copy {
      content = yamlencode(local.upgrade_document)
      dest    = local.upgrade_file
      mode    = "0600"
    }
  }

  role "kubeadm/certify" {
    when = local.is_control_plane
    vars = { _names = try(local.cluster_configuration.apiServer.certSANs, []) }
  }

  # kubeadm upgrade reads them from there.
  task "Store the settings in the cluster" {
    when = inventory_hostname == kubeadm_upgrade.leader
    shell { cmd = "${local.upgrade_shell} kubeadm init phase upload-config all --config ${quote(local.config_file)}" }
  }

  task "Run kubeadm upgrade" {
    shell { cmd = "${local.upgrade_shell} kubeadm upgrade ${inventory_hostname == kubeadm_upgrade.leader ? "apply --yes" : "node"} --config ${quote(local.upgrade_file)}" }
  }

  role "kubeadm/upgrade-kubelet" {}
  role "kubeadm/balancer" { when = local.balanced }
  role "kubeadm/await" { when = local.is_control_plane }
  role "kubeadm/record" {}

  task "Note that the host has changed" {
    file {
      path  = "${local.upgrade_markers}/changing"
      state = "absent"
    }
  }
}

task "Uncordon the node" {
  when        = local.uncordons
  delegate_to = kubeadm_cluster.control_host
  kube_node {
    name   = local.node_name
    cordon = false
  }
}

phase "post_upgrade" {}

task "Note that the host is finished" {
  loop = [local.upgrade_file, local.upgrade_command, "${local.upgrade_markers}/uncordon", "${local.upgrade_markers}/begun"]
  file {
    path  = item
    state = "absent"
  }
}

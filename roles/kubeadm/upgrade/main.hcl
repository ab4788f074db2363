# Upgrades one host. Each step can be repeated, so a host that was cut off before its kubelet's restart starts over, without its hooks.

locals {
  is_changing = contains(kubeadm_upgrade.changing, inventory_hostname)
  is_begun    = contains(kubeadm_upgrade_markers, "begun")
  drains      = drain_nodes && kubeadm_node_count > 1

  # A node that was cordoned before its upgrade stays so.
  uncordons = contains(kubeadm_upgrade_markers, "uncordon") || !local.is_begun && local.drains && !try(kubeadm_node.resources[0].spec.unschedulable, false)

  # Both are empty on a worker.
  control_planes   = try(kubeadm_control_planes.results, [])
  own_api_server   = try([for host in local.control_planes : host.address if host.item == inventory_hostname][0], "")
  other_api_server = local.own_api_server == "" ? "" : try(difference(local.control_planes[*].address, [local.own_api_server])[0], "")

  # kubeadm upgrade stores the new version itself, once the control plane runs it.
  stored_documents = [for document in local.init_documents :
  document.kind == "ClusterConfiguration" ? merge(document, { kubernetesVersion = local.cluster_version }) : document]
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

  role "kubeadm/system/binaries" {
    when = !defined(kubeadm_fetched)
    vars = { _into = local.fetched_dir }
  }

  role "kubeadm/cluster/drain" {
    when = local.drains
    vars = { _api_host = kubeadm_cluster.control_host }
  }

  # The kubelet comes later, since it must not be newer than the API server.
  task "Install kubeadm" {
    copy {
      src        = "${local.fetched_dir}/kubeadm"
      remote_src = true
      dest       = "${bin_dir}/kubeadm"
      mode       = "0755"
    }
  }

  role "kubeadm/system" {}
  role "kubeadm/configure" {}
  role "kubeadm/system/restart-containerd" {}

  task "Write the upgrade's configuration" {
    copy {
      content = yamlencode(local.upgrade_document)
      dest    = local.upgrade_file
      mode    = "0600"
    }
  }

  role "kubeadm/configure/certify" {
    when = local.is_control_plane
    vars = { _names = try(local.cluster_configuration.apiServer.certSANs, []) }
  }

  # kubeadm upgrade reads them from there.
  task "Store the settings in the cluster" {
    when = inventory_hostname == kubeadm_upgrade.leader
    shell {
      stdin = join("---\n", [for document in local.stored_documents : yamlencode(document)])
      cmd   = <<-SH
        ${local.config_from_stdin}
        exec 9>${quote(local.upgrade_command)}
        echo $$ >&9
        kubeadm init phase upload-config all --config "$config"
      SH
    }
  }

  task "Run kubeadm upgrade" {
    environment = { PID_FILE = local.upgrade_command }
    script {
      src = "run-upgrade.sh"
      args = concat(
        [bin_dir, "${kube_config_dir}/kubelet.conf", local.own_kubelet_conf, local.own_api_server, local.other_api_server, "upgrade"],
        inventory_hostname == kubeadm_upgrade.leader ? ["apply", "--yes"] : ["node"], ["--config", local.upgrade_file],
      )
    }
  }

  role "kubeadm/upgrade/kubelet" {}
}

role "kubeadm/cluster/await" { when = local.is_control_plane }

task "Wait for the node" {
  when        = !ansible_check_mode
  delegate_to = _api_host
  vars        = { _api_host = local.is_control_plane ? inventory_hostname : kubeadm_cluster.control_host }
  kubeadm_node_wait {
    name         = local.node_name
    version      = local.version
    since        = try(kubeadm_restart.stdout_lines[-1], null)
    timeout      = kube_wait_timeout
    config_dir   = local.api_host_config_dir
    manifest_dir = local.api_host_manifest_dir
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
  loop = [local.fetched_dir, local.upgrade_file, local.upgrade_command, "${local.upgrade_markers}/uncordon", "${local.upgrade_markers}/begun"]
  file {
    path  = item
    state = "absent"
  }
}

# Works out the upgrade as kubeadm_upgrade, refuses a harmful one, fetches what is needed, saves etcd, and marks the hosts that are to change.

locals {
  members     = [for name in ansible_play_hosts_all : name if kubeadm_cluster.hosts[name].member]
  strangers   = difference(ansible_play_hosts_all, local.members)
  was_cut_off = anytrue([for name in ansible_play_hosts_all : length(hostvars[name].kubeadm_upgrade_markers) > 0])
  halfway     = [for name in local.members : name if length(kubeadm_cluster.hosts[name].markers) > 0]

  leads = inventory_hostname == kubeadm_upgrade.leader && length(kubeadm_upgrade.changing) > 0
  first_markers = compact([
    local.leads && kubeadm_upgrade.proxy ? "proxy" : "",
    local.leads ? "leading" : "",
    contains(kubeadm_upgrade.changing, inventory_hostname) ? "changing" : "",
  ])
}

task "Make sure that the inventory describes the nodes" {
  assert {
    that     = kube_bootstrap
    fail_msg = "An upgrade gives ${inventory_hostname} the settings of the role kubeadm, in place of those that it has. To allow that, set kube_bootstrap: true, and try with --check --diff first."
  }
}

role "kubeadm/cluster/lock" {}
role "kubeadm/cluster/survey" {}

task "Make sure that the whole control plane answers" {
  run_once = true
  assert {
    that     = length(kubeadm_cluster.silent) == 0
    fail_msg = "${join(", ", kubeadm_cluster.silent)} did not answer. Mend that, or remove it with remove-node.hcl."
  }
}

task "Make sure that there is a whole cluster" {
  run_once = true
  assert {
    that = length(kubeadm_cluster.running) > 0 && length(local.halfway) == 0
    fail_msg = (length(local.halfway) == 0 ? "No control-plane host is a member of a cluster. cluster.hcl creates one." :
    "${join(", ", local.halfway)}: halfway into or out of the cluster. Finish that first, with cluster.hcl or remove-node.hcl.")
  }
}

# That command may still change the markers.
task "Wait for the last command of an upgrade that was cut off" {
  environment  = { FILE = local.upgrade_command }
  check_mode   = false
  changed_when = false
  shell { cmd = "[ -s \"$FILE\" ] && read -r pid <\"$FILE\" || exit 0; while [ /proc/$pid/fd/9 -ef \"$FILE\" ]; do sleep 1; done" }
}

task "Look for its markers" {
  find { paths = [local.upgrade_markers] }
  register = "kubeadm_upgrade_files"
}

task "Note how far it got" {
  set_fact { kubeadm_upgrade_markers = [for file in kubeadm_upgrade_files.files : basename(file.path)] }
}

task "Ask for the version of its kubelet" {
  when = contains(kubeadm_upgrade_markers, "begun")
  shell { cmd = "${local.set_path}; kubelet --version" }
  register     = "kubeadm_kubelet"
  check_mode   = false
  changed_when = false
  failed_when  = false
}

task "Look at the control plane" {
  run_once    = true
  loop        = kubeadm_cluster.running
  delegate_to = item
  kubeadm_info {
    wait         = local.was_cut_off ? kube_wait_timeout : null
    config_dir   = local.other_survey_paths[0]
    manifest_dir = local.other_survey_paths[1]
  }
  register = "kubeadm_control_planes"
}

task "Look at the nodes" {
  run_once    = true
  delegate_to = kubeadm_cluster.control_host
  kube_info { kind = "Node" }
  register = "kubeadm_nodes"
}

role "kubeadm/cluster/stored" {}

block "Members" {
  when = kubeadm_host.member

  role "kubeadm/configure/drift" {}

  task "Sum up the host" {
    set_fact {
      kubeadm_upgrade_host = {
        name     = inventory_hostname
        node     = local.node_name
        markers  = kubeadm_upgrade_markers
        drift    = kubeadm_compared.drift
        unshared = intersect(kubeadm_compared.drift, kubeadm_compared.unshared)
        refusals = kubeadm_compared.refusals
        target   = local.version
        kubelet  = try(split(" ", kubeadm_kubelet.stdout)[1], "")
      }
    }
  }
}

task "Decide for the cluster" {
  run_once = true
  set_fact {
    kubeadm_upgrade = kubeadm_plan_upgrade({
      target         = local.version
      configured     = local.cluster_version
      hosts          = [for name in local.members : hostvars[name].kubeadm_upgrade_host]
      control_planes = { for result in kubeadm_control_planes.results : result.item => { versions = result.versions, problems = result.problems } }
    }, kubeadm_nodes.resources)
    kubeadm_node_count = length(kubeadm_nodes.resources)
  }
}

task "Refuse what would harm the cluster" {
  run_once = true
  assert {
    that     = length(kubeadm_upgrade.refusals) == 0
    fail_msg = join("\n", kubeadm_upgrade.refusals)
  }
}

role "kubeadm/check-hosts" { vars = { _upgrading = contains(kubeadm_upgrade.changing, inventory_hostname) } }

task "Show the plan" {
  run_once = true
  debug {
    msg = join("\n", concat(
      length(kubeadm_upgrade.steps) > 0 ? kubeadm_upgrade.steps : ["Each host runs ${local.version}, with the inventory's settings."],
      local.proxy_bypasses ? ["kube-proxy: through the local balancer"] : [],
      length(local.strangers) > 0 ? ["left out, as not yet joined: ${join(", ", local.strangers)}"] : [],
    ))
  }
}

role "kubeadm/upgrade/fetch" { when = contains(kubeadm_upgrade.changing, inventory_hostname) }

# After a run that was cut off, that run's backup is the one from before the upgrade.
task "Save etcd and the keys" {
  when = (upgrade_backup_dir != null && !kubeadm_upgrade.resumed &&
  inventory_hostname == kubeadm_upgrade.leader && contains(kubeadm_upgrade.changing, inventory_hostname))
  etcd_backup {
    dest         = "${upgrade_backup_dir}/"
    config_dir   = kube_config_dir
    manifest_dir = kube_manifest_dir
  }
}

block "The markers" {
  when = length(local.first_markers) > 0

  task "Make the markers' folder" {
    file {
      path  = local.upgrade_markers
      state = "directory"
    }
  }

  task "Note what is to be done" {
    loop = local.first_markers
    copy {
      content = ""
      dest    = "${local.upgrade_markers}/${item}"
    }
  }
}

# A kubelet must not send pods to a cache that is not there yet.
role "kubeadm/nodelocaldns" { when = enable_nodelocaldns && inventory_hostname == kubeadm_upgrade.leader }

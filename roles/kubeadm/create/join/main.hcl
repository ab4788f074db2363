# Joins a host, with a token of its own that lives for minutes.

locals {
  join_words = split(" ", regex_replace(trimspace(kubeadm_token.stdout), "\\s+", " "))
  token      = sensitive(local.join_words[index(local.join_words, "--token") + 1])

  join_document = deepmerge({ apiVersion = "kubeadm.k8s.io/v1beta4", kind = "JoinConfiguration" }, local.node, prune({
    skipPhases = kubeadm_join_phases_skip
    discovery = { bootstrapToken = {
      apiServerEndpoint = local.join_words[index(local.join_words, "join") + 1]
      token             = local.token
      caCertHashes      = [local.join_words[index(local.join_words, "--discovery-token-ca-cert-hash") + 1]]
    } }
    controlPlane = !local.is_control_plane ? null : {
      localAPIEndpoint = local.api_endpoint
      certificateKey   = sensitive(kubeadm_certificates.stdout_lines[-1])
    }
  }), kubeadm_config.JoinConfiguration, local.node_flags)
}

task "Make sure that there is a cluster" {
  assert {
    that     = length(kubeadm_cluster.running) > 0 || try(hostvars[kubeadm_cluster.control_host].kubeadm_founded, false)
    fail_msg = "${kubeadm_cluster.control_host} did not create the cluster, so there is none to join."
  }
}

block "With a token" {
  task "Make a token" {
    delegate_to = kubeadm_cluster.control_host
    shell { cmd = "${local.set_control_hosts_path}; kubeadm token create --ttl 30m --print-join-command" }
    register = "kubeadm_token"
    no_log   = true
  }

  # Each upload makes a new key, so there is one for all the control-plane hosts that join.
  role "kubeadm/create/share-certificates" { when = local.is_control_plane }

  task "Write the configuration" {
    template {
      src  = "join.yaml.tpl"
      dest = local.config_file
      mode = "0600"
    }
  }

  # etcd can take in only one member at a time.
  task "Run kubeadm join on the control plane" {
    when     = local.is_control_plane
    throttle = 1
    script {
      src  = "run-kubeadm.sh"
      args = local.run_kubeadm_args
    }
    register = "kubeadm_control_plane_join"
  }

  task "Run kubeadm join" {
    when = !local.is_control_plane
    script {
      src  = "run-kubeadm.sh"
      args = local.run_kubeadm_args
    }
  }

  always {
    task "Remove the configuration" {
      file {
        path  = local.config_file
        state = "absent"
      }
    }

    # The part before the dot only names the token.
    task "Delete the token" {
      when        = !kubeadm_token.failed
      delegate_to = kubeadm_cluster.control_host
      shell { cmd = "${local.set_control_hosts_path}; kubeadm token delete ${quote(split(".", local.token)[0])}" }
      ignore_errors = true
    }

    # etcd takes only one learner, so one that is left would keep every other host out.
    task "Remove the member of etcd that did not finish joining" {
      when        = try(kubeadm_control_plane_join.failed, false)
      delegate_to = _api_host
      vars        = { _api_host = kubeadm_cluster.control_host }
      etcd_member {
        name         = local.node_name
        addresses    = [local.address]
        only_joining = true
        state        = "absent"
        config_dir   = local.api_host_config_dir
        manifest_dir = local.api_host_manifest_dir
      }
    }
  }
}

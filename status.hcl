# What runner status runs. The command adds up the results: control planes, Nodes and roles.

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Status" {
  hosts = "kube_control_plane"

  task "control plane" {
    kubeadm_info {
      config_dir   = try(kube_config_dir, null)
      manifest_dir = try(kube_manifest_dir, null)
    }
    register = "control_plane"
  }

  task "markers of an upgrade" {
    when   = control_plane.exists
    become = true
    find { paths = ["${coalesce(runner_state_dir, "/var/lib/runner")}/kubeadm-upgrade-v1"] }
  }

  # The first host whose API server is ready or, where kubeadm runs none, the first that answered.
  block "The cluster" {
    when = inventory_hostname == concat([for name in ansible_play_hosts : name if hostvars[name].control_plane.ready], ansible_play_hosts)[0]
    vars = {
      _endpoint_is_down = control_plane.ready && !control_plane.server_answers
      # A server that is not ready may answer all the same, but it is not waited for.
      _timeout = control_plane.exists && !control_plane.ready ? 2 : 0
    }

    block "Through the endpoint" {
      when = !_endpoint_is_down

      task "nodes" {
        kube_info { kind = "Node" }
        timeout = _timeout
      }

      task "roles" {
        kube_role_info {}
        timeout = _timeout
      }
    }

    task "nodes and roles, from the host's own API server" {
      when = _endpoint_is_down
      kubeadm_cluster_info {
        record_namespace = kube_record_namespace
        config_dir       = try(kube_config_dir, null)
        manifest_dir     = try(kube_manifest_dir, null)
      }
    }
  }
}

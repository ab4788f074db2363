# Joins a host, with a token of its own that lives for minutes.

task "Make sure that there is a cluster" {
  assert {
    that     = length(_running) > 0 || try(hostvars[_control_host].kubeadm_founded, false)
    fail_msg = "${_control_host} did not create the cluster, so there is none to join."
  }
}

block "With a token" {
  vars = { _join_words = split(" ", regex_replace(trimspace(kubeadm_token.stdout), "\\s+", " ")) }

  task "Make a token" {
    delegate_to = _control_host
    shell { cmd = "PATH=${quote(bin_dir)}:$PATH; kubeadm token create --ttl 30m --print-join-command" }
    register = "kubeadm_token"
    no_log   = true
  }

  # Each upload makes a new key, so there is one for all the control-plane hosts that join.
  role "kubeadm/share-certificates" { when = _is_control_plane }

  task "Write the configuration" {
    template {
      src  = "join.yaml.tpl"
      dest = _config_file
      mode = "0600"
    }
  }

  # etcd can take in only one member at a time.
  task "Run kubeadm join on the control plane" {
    when     = _is_control_plane
    throttle = 1
    shell { cmd = _run_kubeadm }
  }

  task "Run kubeadm join" {
    when = !_is_control_plane
    shell { cmd = _run_kubeadm }
  }

  always {
    task "Remove the configuration" {
      file {
        path  = _config_file
        state = "absent"
      }
    }

    # The part before the dot only names the token.
    task "Delete the token" {
      when        = !kubeadm_token.failed
      delegate_to = _control_host
      shell { cmd = "PATH=${quote(bin_dir)}:$PATH; kubeadm token delete ${quote(split(".", _token)[0])}" }
      ignore_errors = true
    }
  }
}

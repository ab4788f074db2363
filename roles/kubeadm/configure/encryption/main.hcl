# Gives a control-plane host the cluster's file of encryption keys. The file is made once, and never rewritten: a lost key is lost data.

locals {
  # Only a member's key counts. A host that has not joined may have one of a start that failed.
  key_hosts = length(kubeadm_cluster.running) > 0 ? kubeadm_cluster.running : [kubeadm_cluster.control_host]
  key_paths = { for name in local.key_hosts : name => format("%s/secrets_encryption.yaml", try(
    kubeadm_config.ClusterConfiguration.certificatesDir, "${try(hostvars[name].kube_config_dir, "/etc/kubernetes")}/pki",
  )) }
  key_holders = [for seen in kubeadm_keys.results : seen.item if seen.stat.exists]
  key_host    = concat(local.key_holders, local.key_hosts)[0]
  key_text    = sensitive(base64decode(kubeadm_key.content))

  new_keys = { apiVersion = "apiserver.config.k8s.io/v1", kind = "EncryptionConfiguration", resources = [{
    resources = kube_encryption_resources
    providers = [{ (kube_encryption_algorithm) = { keys = [{ name = "key", secret = "NEW_KEY" }] } }, { identity = {} }]
  }] }
  in_use = yamldecode(base64decode(kubeadm_key.content)).resources[0]
}

task "Look for the encryption key" {
  loop        = local.key_hosts
  delegate_to = item
  stat {
    path               = local.key_paths[item]
    checksum_algorithm = "sha256"
  }
  register = "kubeadm_keys"
}

block "Encryption" {
  when = kube_encrypt_secret_data || length(local.key_holders) > 0 && length(kubeadm_cluster.running) > 0

  task "Refuse keys that differ" {
    assert {
      that     = length(distinct([for seen in kubeadm_keys.results : seen.stat.checksum if seen.stat.exists])) <= 1
      fail_msg = "${local.encryption_file} is not the same on ${join(", ", local.key_holders)}. Make it so, with every key that is in use."
    }
  }

  # The key is drawn on the host and is in no command line. Of several hosts that ask at once, the first link wins.
  task "Make the encryption key" {
    when        = length(local.key_holders) == 0
    delegate_to = local.key_host
    environment = { FILE = local.key_paths[local.key_host] }
    shell {
      stdin = kube_encrypt_token == null ? "" : base64encode(kube_encrypt_token)
      cmd   = <<-SH
        set -e
        read -r key || true
        [ -n "$key" ] || key=$(head -c 32 /dev/urandom | base64)
        [ "$${#key}" = 44 ]
        mkdir -p "$(dirname "$FILE")"
        umask 077
        text=${quote(yamlencode(local.new_keys))}
        printf '%s' "$${text%%NEW_KEY*}$key$${text#*NEW_KEY}" >"$FILE.$$"
        sync "$FILE.$$"
        ln "$FILE.$$" "$FILE" 2>/dev/null || [ -s "$FILE" ]
        rm "$FILE.$$"
      SH
    }
  }

  block "Share it" {
    when = length(local.key_holders) > 0 || !ansible_check_mode

    task "Read the encryption key" {
      delegate_to = local.key_host
      slurp { src = local.key_paths[local.key_host] }
      register = "kubeadm_key"
      no_log   = true
    }

    task "Make the certificates' folder" {
      file {
        path  = local.pki_dir
        state = "directory"
      }
    }

    task "Write the encryption key" {
      copy {
        content = local.key_text
        dest    = local.encryption_file
        mode    = "0600"
      }
      no_log = true
    }

    task "Say that the file is kept" {
      when = kube_encrypt_secret_data && (
        local.in_use.resources != kube_encryption_resources || !defined(local.in_use.providers[0][kube_encryption_algorithm]) ||
        kube_encrypt_token != null && !strcontains(local.key_text, base64encode(kube_encrypt_token))
      )
      warn { msg = "${local.encryption_file} has other resources, another algorithm or another key than the inventory. It is kept: change it by hand." }
    }
  }
}

# Makes the API server's certificate good for _names. The server takes it up by itself. kubeadm's renewals keep the names as they are.

locals {
  certified   = flatten([for certificate in kubeadm_state.certificates : certificate.hosts if certificate.name == "apiserver"])
  uncertified = difference([for name in _names : lower(name)], [for name in local.certified : lower(name)])
}

task "Read the API server's certificate" {
  kubeadm_info {
    health       = false
    config_dir   = kube_config_dir
    manifest_dir = kube_manifest_dir
  }
  register = "kubeadm_state"
}

# The new pair is made aside, so that the API server is never without one. It keeps the old names, which people may be using.
block "A certificate with new names" {
  when = length(local.uncertified) > 0

  task "Make the API server's certificate anew" {
    environment = { PKI = local.pki_dir, NEW = local.new_pki }
    shell {
      stdin = join("---\n", [for document in [
        local.documents.InitConfiguration,
        deepmerge(local.documents.ClusterConfiguration, { certificatesDir = local.new_pki, apiServer = { certSANs = union(local.certified, local.uncertified) } }),
      ] : yamlencode(document)])
      cmd = <<-SH
        set -e
        ${local.set_path}
        rm -rf "$NEW"
        mkdir -m 700 "$NEW"
        cat >"$NEW/kubeadm.yaml"
        ln -s "$PKI/ca.crt" "$PKI/ca.key" "$NEW"
        kubeadm init phase certs apiserver --config "$NEW/kubeadm.yaml"
        mv "$NEW/apiserver.key" "$NEW/apiserver.crt" "$PKI"
        rm -r "$NEW"
      SH
    }
  }
}

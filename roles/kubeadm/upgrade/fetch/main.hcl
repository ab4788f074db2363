# Gets a host all that its upgrade needs, while no node is drained yet. Nothing that runs is replaced.

locals {
  image_documents = [local.bare_init_document, {
    for key, value in local.documents.ClusterConfiguration : key => value
    if contains(["apiVersion", "kind", "kubernetesVersion", "imageRepository", "dns", "etcd", "proxy"], key)
  }]

  # New mirrors and logins reach containerd only in the host's turn.
  containerd_drifts = anytrue([for name in kubeadm_compared.drift : startswith(name, "/etc/containerd/") || strcontains(name, "/containerd.service.d/")])
  pulls_ahead = (!local.containerd_drifts && try(local.upgrade_document.apply.imagePullPolicy, "") != "Never" &&
  length(intersect(["all", "imagepull"], [for name in local.ignored_in_upgrade.apply : lower(name)])) == 0)
}

task "Offer the installed programs, so that one which is right is not fetched again" {
  environment = { FROM = bin_dir, TO = local.fetched_dir }
  shell { cmd = "mkdir -p \"$TO\" && for name in ${join(" ", local.binaries)}; do ln \"$FROM/$name\" \"$TO\" 2>/dev/null || true; done" }
}

role "kubeadm/system/binaries" { vars = { _into = local.fetched_dir } }

task "Make sure that it is the right kubeadm" {
  shell {
    cmd = <<-SH
      version=$(${quote("${local.fetched_dir}/kubeadm")} version -o short) || exit
      echo "kubeadm is $version, and kube_version is ${local.version}."
      [ "$${version%%[-+]*}" = ${local.version} ]
    SH
  }
  changed_when = false
}

# kubeadm can pull only all of its images. A worker needs that of kube-proxy.
task "Pull the images" {
  when        = local.pulls_ahead
  environment = { KUBEADM = "${local.fetched_dir}/kubeadm", NEEDED = local.is_control_plane ? "" : "/kube-proxy:" }
  shell {
    stdin = join("---\n", [for document in local.image_documents : yamlencode(document)])
    cmd   = <<-SH
      ${local.config_from_stdin}
      images=$("$KUBEADM" config images list --config "$config")
      present=$(ctr --namespace k8s.io images list --quiet 2>/dev/null) || true
      for image in $images; do
        case $image in *"$NEEDED"*) ;; *) continue ;; esac
        printf '%s\n' "$present" | grep -qxF "$image" && continue
        "$KUBEADM" config images pull --config "$config"
        exit
      done
    SH
  }
  register     = "kubeadm_pulled"
  changed_when = kubeadm_pulled.stdout != ""
}

role "kubeadm/balancer/start" {
  when = contains(kubeadm_compared.drift, local.balancer_pod) && length(local.balancer_files) > 0
  vars = { _if_missing = true }
}

# kubeadm has this phase since 1.32. It reads the stored configuration, whose feature gates this upgrade may be what mends.
task "Run kubeadm's own checks" {
  when = (inventory_hostname == kubeadm_upgrade.leader && !kubeadm_upgrade.resumed && local.minor >= 32 &&
  !contains(kubeadm_compared.drift, "ClusterConfiguration.featureGates"))
  shell {
    stdin = yamlencode(deepmerge(local.upgrade_document, { apply = { imagePullPolicy = "Never" } }))
    cmd   = "${local.config_from_stdin}${quote("${local.fetched_dir}/kubeadm")} upgrade apply phase preflight --yes --config \"$config\""
  }
  changed_when = false
}

task "Note that the host has all" {
  set_fact { kubeadm_fetched = true }
}

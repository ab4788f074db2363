# Installs or upgrades the pod network's chart.

task "Make the network's namespace" {
  when = local.release.namespace != "kube-system"
  kube {
    manifest = {
      apiVersion = "v1"
      kind       = "Namespace"
      metadata   = { name = local.release.namespace, labels = { "pod-security.kubernetes.io/enforce" = "privileged" } }
    }
    prune = false
  }
}

task "Install the network's chart" {
  helm {
    name              = local.release.name
    release_namespace = local.release.namespace
    chart_ref         = coalesce(local.release.source, local.release.chart)
    chart_repo_url    = local.release.source == null ? local.release.repo_url : null
    chart_version     = local.release.source == null || startswith(local.release.source, "oci://") ? local.release.version : null
    values            = local.release.values
  }
}

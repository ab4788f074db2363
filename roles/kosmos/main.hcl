# Installs Kosmos v0.5 on the control cluster, and joins members to it. As upstream's do, its ClusterRoles allow everything.

task "Install" {
  kube {
    template = "control.yaml.tpl"
    wait     = kube_wait_ready
  }
  register = "kosmos_install"
}

task "Prepare the members" {
  loop = kosmos_clusters
  kube {
    template   = "member.yaml.tpl"
    kubeconfig = item.value.kubeconfig
    context    = item.value.context
  }
  register = "kosmos_members"
}

task "Join the clusters" {
  kube { template = "clusters.yaml.tpl" }
  register = "kosmos_join"
}

# Installs the KubeRay v1.5 operator and any number of Ray clusters, each given as the values of the ray-cluster chart.

task "Look for clusters that Helm installed" {
  loop = distinct([for cluster in ray_clusters : cluster.namespace])
  kube_info {
    api_version = "ray.io/v1"
    kind        = "RayCluster"
    namespace   = item
  }
  register = "kuberay_existing"
}

task "Stop before making a second copy of a cluster" {
  loop = local.twins
  fail {
    msg = join(" ", [
      "Helm's RayCluster ${item.namespace}/${item.helm_name} has the name that the chart gives to ray_clusters.${item.name},",
      "and this run would start a second cluster beside it. To manage that one, name the entry ${item.helm_name} and set",
      "kube_take_over: [kuberay]. To have both, set fullnameOverride: ${item.name}.",
    ])
  }
}

task "Install the operator" {
  kube {
    template = "operator.yaml.tpl"
    wait     = kube_wait_ready
  }
  register = "kuberay_operator"
}

block "Ray clusters" {
  when = length(ray_clusters) > 0

  task "Look at the pods" {
    loop = ray_clusters
    kube_info {
      api_version = "v1"
      kind        = "Pod"
      namespace   = item.value.namespace
      selector    = "ray.io/cluster=${item.key},ray.io/is-ray-node=yes"
    }
    register = "kuberay_pods"
    no_log   = true # a pod's command may hold a password that no variable has any more
  }

  task "Apply the clusters" {
    kube {
      template = "clusters.yaml.tpl"
      wait     = false
    }
    register = "kuberay_clusters"
  }

  # The operator makes missing pods from the template, but never replaces one.
  task "Replace outdated pods" {
    loop = [for pod in local.outdated_pods : pod if pod.replace]
    kube {
      state       = "absent"
      api_version = "v1"
      kind        = "Pod"
      namespace   = item.namespace
      name        = item.name
    }
  }

  task "Say which pods an edit has not reached" {
    loop = { for pod in local.outdated_pods : pod.cluster => pod.name... if !pod.replace }
    warn {
      msg = join(" ", [
        "These pods of the RayCluster ${item.key} were not made from its present settings: ${join(", ", item.value)}.",
        "Replacing them ends their jobs. To do so, run with -e kuberay_restart_pods=true.",
      ])
    }
  }

  # The operator writes status only when something else in it differs, so its observedGeneration can lag for good.
  task "Wait for the clusters" {
    when = kube_wait_ready
    loop = ray_clusters
    kube_wait {
      api_version       = "ray.io/v1"
      kind              = "RayCluster"
      namespace         = item.value.namespace
      name              = item.key
      condition         = "RayClusterProvisioned"
      fields            = { "status.state" = "ready" }
      ignore_generation = true
    }
  }

  # Both of those stay true once a cluster has started, so after an edit only its pods can tell.
  task "Wait for the pods" {
    when = kube_wait_ready
    loop = [for group in local.pod_groups : group if group.count > 0 && length(local.pods[group.cluster]) > 0]
    kube_wait {
      api_version = "v1"
      kind        = "Pod"
      namespace   = item.namespace
      selector    = kuberay_restart_pods ? "${item.selector},${local.hash_label}=${item.hash}" : item.selector
      condition   = "Ready"
      count       = item.count
    }
  }
}

locals {
  # How many pods each group has at least. An autoscaler may go down to minReplicas.
  pod_groups = flatten([for name, cluster in ray_clusters : [for i, group in local.groups_by_cluster[name] : {
    cluster  = name, namespace = cluster.namespace, hash = local.hashes[name][i]
    selector = "ray.io/cluster=${name},ray.io/group=${i == 0 ? "headgroup" : group.groupName}"
    count = i == 0 ? 1 : group.numOfHosts * max(
      group.minReplicas, cluster.head.enableInTreeAutoscaling == true ? 0 : min(group.maxReplicas, coalesce(group.replicas, 0))
    )
  }]])

  pod_hashes = { for group in local.pod_groups : group.selector => group.hash }

  pods = { for result in kuberay_pods.results : result.item.key => result.resources }

  # A pod that has not started has no work to lose. The operator leaves the pods of a group that is gone, too.
  outdated_pods = flatten([for name, pods in local.pods : [for pod in pods : {
    cluster = name, namespace = pod.metadata.namespace, name = pod.metadata.name
    replace = kuberay_restart_pods || try(pod.status.phase, "") == "Pending"
    } if !defined(pod.metadata.deletionTimestamp) && !try(
    local.pod_hashes["ray.io/cluster=${name},ray.io/group=${pod.metadata.labels["ray.io/group"]}"] ==
    pod.metadata.labels[local.hash_label],
    false
  )]])

  existing = { for result in kuberay_existing.results : result.item => {
    for cluster in result.resources : cluster.metadata.name => cluster.metadata
  } }

  twins = [for name, cluster in ray_clusters : { name = name, namespace = cluster.namespace, helm_name = local.helm_names[name] } if(
    !defined(local.existing[cluster.namespace][name]) && !defined(ray_clusters[local.helm_names[name]]) &&
    defined(local.existing[cluster.namespace][local.helm_names[name]].annotations["meta.helm.sh/release-name"])
  )]
}

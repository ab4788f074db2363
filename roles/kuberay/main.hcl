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
  loop = _ray_twins
  fail {
    msg = join(" ", [
      "Helm's RayCluster ${item.namespace}/${item.helm_name} has the name that the chart gives to the values of ray_clusters.${item.name},",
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
    loop = [for pod in _ray_outdated_pods : pod if pod.replace]
    kube {
      state       = "absent"
      api_version = "v1"
      kind        = "Pod"
      namespace   = item.namespace
      name        = item.name
    }
  }

  task "Say which pods an edit has not reached" {
    loop = { for pod in _ray_outdated_pods : pod.cluster => pod.name... if !pod.replace }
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
    loop = [for group in _ray_pod_groups : group if group.count > 0 && length(_ray_pods[group.cluster]) > 0]
    kube_wait {
      api_version = "v1"
      kind        = "Pod"
      namespace   = item.namespace
      selector    = "ray.io/cluster=${item.cluster},ray.io/group=${item.name}${kuberay_restart_pods ? ",${_ray_hash_label}=${item.hash}" : ""}"
      condition   = "Ready"
      count       = item.count
    }
  }
}

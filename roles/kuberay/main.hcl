# Installs the KubeRay v1.5 operator and any number of Ray clusters, each given as the values of the ray-cluster chart.

task "Install the operator" {
  kube {
    template = "operator.yaml.tpl"
    wait     = kube_wait_ready
  }
  register = "kuberay_operator"
}

block "Ray clusters" {
  when = length(ray_clusters) > 0

  task "Apply the clusters" {
    kube { template = "clusters.yaml.tpl" }
    register = "kuberay_clusters"
  }

  task "Wait for the clusters" {
    when = kube_wait_ready
    loop = ray_clusters
    kube_wait {
      api_version = "ray.io/v1"
      kind        = "RayCluster"
      namespace   = item.value.namespace
      name        = item.key
      condition   = "RayClusterProvisioned"
      fields      = { "status.state" = "ready" }
    }
  }
}

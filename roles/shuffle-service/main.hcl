# Installs Apache Uniffle v0.10's operator and a RemoteShuffleService. Uniffle publishes no images, so you name yours.

task "Install the operator" {
  kube {
    template = "operator.yaml.tpl"
    wait     = kube_wait_ready
  }
  register = "shuffle_service_operator"
}

task "Apply the service" {
  kube { template = "service.yaml.tpl" }
  register = "shuffle_service_result"
}

task "Wait until it runs" {
  when = kube_wait_ready
  kube_wait {
    api_version = "uniffle.apache.org/v1alpha1"
    kind        = "RemoteShuffleService"
    namespace   = shuffle_service.namespace
    name        = shuffle_service.name
    fields      = { "status.phase" = "Running" }
    fail_fields = { "status.phase" = "Failed" }
  }
}

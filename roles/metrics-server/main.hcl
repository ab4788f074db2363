# Installs metrics-server v0.8, from Kubespray's variables. It needs Kubernetes 1.31 or later.

task "Install" {
  kube {
    template = "install.yaml.tpl"
    wait     = kube_wait_ready
  }
  register = "metrics_server_install"
}

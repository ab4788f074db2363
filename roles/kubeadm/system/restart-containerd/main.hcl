# Has containerd read its configuration. Containers that run are not stopped by that.

task "Restart containerd" {
  when = kube_prepare_system
  service {
    name          = "containerd"
    state         = "restarted"
    enabled       = true
    daemon_reload = true
  }
}

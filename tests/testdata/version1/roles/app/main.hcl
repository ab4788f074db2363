task "Apply" {
  loop = names
  kube {
    manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = item, namespace = "default" }, data = settings }
  }
  notify = ["Reload"]
}

task "Stop" {
  when = defined(stop)
  fail {}
}

handler "Reload" {
  copy {
    content = token
    dest    = "${playbook_dir}/reloaded"
  }
}

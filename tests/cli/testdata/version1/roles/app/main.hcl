task "Apply" {
  loop = names
  kube {
    manifest = { apiVersion = "v1", kind = "ServiceAccount", metadata = { name = item, namespace = "default", labels = settings } }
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

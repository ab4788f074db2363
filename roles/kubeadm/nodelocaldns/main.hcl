# Runs a DNS cache on each node, unless something else has put one there.

task "Look for a DNS cache" {
  kube_info {
    kind      = "DaemonSet"
    namespace = "kube-system"
  }
  register = "kubeadm_caches"
  no_log   = true # a pod's environment may hold secrets
}

# Kubelets may still send pods there when the setting is turned off, so it is never pruned.
task "Apply the DNS cache" {
  when = !anytrue([for set in kubeadm_caches.resources :
    contains(["nodelocaldns", "node-local-dns"], set.metadata.name) && try(set.metadata.labels["app.kubernetes.io/managed-by"], "") != "runner"
  ])
  vars = { _corefile = templatefile("Corefile.tpl", {}) }
  kube {
    template = "nodelocaldns.yaml.tpl"
    prune    = false
  }
}

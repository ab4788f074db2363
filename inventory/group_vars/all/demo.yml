# DELETE THIS FILE FOR A REAL CLUSTER.
# It aims the sample at the demo cluster of "make lab-up", so that it never reaches your current context by accident.
kubeconfig: ../.lab/kubeconfig

# No pod runs there, so nothing becomes ready and no webhook answers.
kube_wait_ready: false
metallb_webhook_failure_policy: Ignore

# Uniffle has no public images; these names are only for show.
shuffle_service_enabled: true
shuffle_service:
  controller: {image: registry.example/rss-controller:0.10.0}
  webhook: {image: registry.example/rss-webhook:0.10.0}
  coordinator: {image: registry.example/rss-server:0.10.0}
  shuffleServer: {image: registry.example/rss-server:0.10.0, replicas: 3}

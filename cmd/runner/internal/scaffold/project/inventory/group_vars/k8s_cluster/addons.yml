# Every role is off until its switch is on. "runner doc ROLE" lists a role's variables.

metrics_server_enabled: false

metallb_enabled: false
# metallb_config:
#   address_pools:
#     primary:
#       ip_range: [192.0.2.100-192.0.2.199]
#   layer2: [primary]

shuffle_service_enabled: false
kuberay_enabled: false
kosmos_enabled: false

# Create the cluster with kubeadm, and join the hosts that are new.
kube_bootstrap: false
# kube_network_plugin: flannel

# Take every image from your own registry; "runner images --mirror" fills it.
# image_registry: registry.example/mirror

kosmos_enabled: true

# Put the two kubeconfigs in files/, beside this inventory.
kosmos_control_kubeconfig: files/control.conf

# Both clusters have kubeadm's usual ranges, so each is known to the other under ranges of its own.
kosmos_control_cluster:
  global_cidrs_map: {10.244.0.0/16: 10.200.0.0/16, 10.96.0.0/12: 10.16.0.0/12}
kosmos_clusters:
  a:
    kubeconfig: files/a.conf
    cni: calico
    default_nic: eth0
    global_cidrs_map: {10.244.0.0/16: 10.201.0.0/16, 10.96.0.0/12: 10.32.0.0/12}

# One image is pinned; the others follow kosmos_image_version.
kosmos_floater_enabled: true
kosmos_images: {clusterlink-floater: v0.1.1}

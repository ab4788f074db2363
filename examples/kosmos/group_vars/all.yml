kosmos_enabled: true

# Put the two kubeconfigs in files/, beside this inventory.
kosmos_control_kubeconfig: files/control.conf
kosmos_clusters:
  a: {kubeconfig: files/a.conf, cni: calico, default_nic: eth0}

# One image is pinned; the others follow kosmos_image_version.
kosmos_floater_enabled: true
kosmos_images: {clusterlink-floater: v0.1.1}

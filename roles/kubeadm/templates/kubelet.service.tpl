[Unit]
Description=Kubernetes node agent
Wants=network-online.target containerd.service
After=network-online.target containerd.service
StartLimitIntervalSec=0

[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart={{ format("%s/kubelet", bin_dir)|json }} --config=/var/lib/kubelet/config.yaml \
  {{ format("--bootstrap-kubeconfig=%s/bootstrap-kubelet.conf", kube_config_dir)|json }} \
  {{ format("--kubeconfig=%s/kubelet.conf", kube_config_dir)|json }} \
  $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target

package unread

import (
	"strings"

	"github.com/runner/runner/internal/value"
)

// kubesprayDefault knows the settings that shape a Kubespray cluster most, with the default of each. An empty list, map or text is "".
func kubesprayDefault(name string) (byDefault string, known bool) {
	switch name {
	case "auto_renew_certificates", "kubernetes_audit", "kubernetes_audit_webhook", "kube_encrypt_secret_data", "remove_anonymous_access",
		"kube_oidc_auth", "kube_token_auth", "kube_webhook_token_auth", "kube_pod_security_use_default",
		"kubelet_rotate_server_certificates", "kubelet_csr_approver_enabled", "kubelet_systemd_hardening", "kube_reserved", "system_reserved",
		"ipv6_stack", "enable_dual_stack_networks", "kube_network_plugin_multus", "enable_nodelocaldns_secondary", "kube_proxy_masquerade_all",
		"calico_wireguard_enabled", "calico_bpf_enabled", "cilium_kube_proxy_replacement", "etcd_events_cluster_enabled",
		"kubeconfig_localhost", "kubectl_localhost", "ntp_enabled", "kata_containers_enabled", "gvisor_enabled",
		"helm_enabled", "registry_enabled", "cert_manager_enabled", "ingress_nginx_enabled", "argocd_enabled", "gateway_api_enabled",
		"local_path_provisioner_enabled", "local_volume_provisioner_enabled", "node_feature_discovery_enabled":
		return "false", true
	case "enable_nodelocaldns", "enable_dns_autoscaler", "kube_api_anonymous_auth", "kubelet_fail_swap_on", "ipv4_stack":
		return "true", true
	case "http_proxy", "https_proxy", "cloud_provider", "node_labels", "node_taints", "upstream_dns_servers", "containerd_registry_auth",
		"supplementary_addresses_in_ssl_keys", "kube_feature_gates", "kubelet_feature_gates", "kube_apiserver_enable_admission_plugins",
		"kube_kubeadm_apiserver_extra_args", "kube_kubeadm_controller_extra_args", "kube_kubeadm_scheduler_extra_args",
		"kubelet_config_extra_args", "tls_min_version":
		return "", true
	}
	byDefault, known = map[string]string{
		"kube_network_plugin": "calico", "calico_network_backend": "vxlan", "kube_network_node_prefix": "24", "container_manager": "containerd",
		"containerd_registries_mirrors": "Docker Hub alone", "etcd_deployment_type": "host", "resolvconf_mode": "host_resolvconf",
		"dns_mode": "coredns", "loadbalancer_apiserver_type": "nginx", "kube_asymmetric_encryption_algorithm": "RSA-2048",
		"crio_version": "that of kube_version", "crio_download_url": "upstream's",
		"kubelet_max_pods": "110", "kube_apiserver_node_port_range": "30000-32767", "preinstall_selinux_state": "permissive",
	}[name]
	return byDefault, known
}

func isDefault(v value.Value, byDefault string) bool {
	if yes, err := v.ToBool(); err == nil && (byDefault == "true" || byDefault == "false") {
		return yes == (byDefault == "true")
	}
	if !v.IsScalar() {
		return byDefault == "" && v.Len() == 0
	}
	return strings.TrimSpace(v.Text()) == byDefault
}

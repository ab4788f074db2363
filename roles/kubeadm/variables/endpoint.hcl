# How nodes and people reach the API.

variable "kube_control_plane_endpoint" {
  description = "host:port of the API for all nodes. By default kube-vip's address, else loadbalancer_apiserver, else the first control-plane host."
  type        = string
  default = (kube_vip_enabled && defined(kube_vip_address) ? "${ipwrap(kube_vip_address)}:${kube_apiserver_port}" :
    defined(loadbalancer_apiserver.address) ? "${ipwrap(loadbalancer_apiserver.address)}:${try(loadbalancer_apiserver.port, kube_apiserver_port)}" :
  "${ipwrap(local.address)}:${kube_apiserver_port}")
}

variable "kube_apiserver_port" {
  description = "The API server's port."
  type        = number
  default     = 6443
}

variable "supplementary_addresses_in_ssl_keys" {
  description = "More names and addresses for the API server's certificate."
  type        = list(string)
  default     = []
}

variable "loadbalancer_apiserver_localhost" {
  description = "Each worker reaches all API servers through a proxy of its own. On by default with several control-plane hosts and no address for them all."
  type        = bool
  default     = length(groups.kube_control_plane) > 1 && local.endpoint_is_one_host
}

variable "nginx_image_repo" {
  description = "That proxy's image."
  type        = string
  default     = "docker.io/library/nginx"
}

variable "nginx_image_tag" {
  description = "Its tag."
  type        = string
  default     = "1.30.1-alpine"
}

variable "kubeconfig_localhost" {
  description = "Keep a copy of admin.conf in artifacts_dir, on the control machine."
  type        = bool
  default     = false
}

variable "kubeconfig_localhost_ansible_host" {
  description = "That copy reaches the API at the first control-plane host's ansible_host."
  type        = bool
  default     = false
}

variable "artifacts_dir" {
  description = "The folder for that copy."
  type        = string
  default     = "${inventory_dir}/artifacts"
}

locals {
  wanted_endpoint = try(kubeadm_config.ClusterConfiguration.controlPlaneEndpoint, kube_control_plane_endpoint)

  # What the inventory says of each control-plane host. Its facts are not asked for, since it may be dead.
  known_names = { for name in groups.kube_control_plane : name => concat([name], compact([
    for variable in ["ansible_host", "ip", "ip6", "access_ip", "access_ip6"] : try(hostvars[name][variable], "")
  ])) }

  # The default endpoint is the address of whichever host evaluates it, and is not known on one that has none.
  endpoint_is_one_host = !can(local.wanted_endpoint) || contains([
    for name in concat(flatten(values(local.known_names)), try([local.address], [])) : "${ipwrap(name)}:${kube_apiserver_port}"
  ], local.wanted_endpoint)

  # A running cluster keeps its endpoint, whichever host is first now.
  endpoint = try(local.live.ClusterConfiguration.controlPlaneEndpoint, kube_control_plane_endpoint)

  # Cilium, where it stands in for kube-proxy, asks the balancer by this address.
  cert_sans = distinct(concat(supplementary_addresses_in_ssl_keys, local.cilium_replaces_proxy ? ["127.0.0.1"] : []))

  # Once kube-proxy relies on the balancer, every worker needs one, whatever the inventory says.
  proxy_kubeconfig  = try(local.config_maps["kube-proxy"]["kubeconfig.conf"], "")
  proxy_is_balanced = search(local.proxy_kubeconfig, "server: https://(127\\.0\\.0\\.1|localhost):")
  balanced          = loadbalancer_apiserver_localhost || local.proxy_is_balanced

  # Every API server's certificate has the name "kubernetes", so none needs making anew.
  server_line     = "(?m)^( +)server: .*(\\n +tls-server-name: .*)?$"
  balanced_server = "\\1server: https://127.0.0.1:${kube_apiserver_port}\\n\\1tls-server-name: kubernetes"

  balancer_config = "${kube_config_dir}/runner-balancer/nginx.conf"
  balancer_pod    = "${kube_manifest_dir}/nginx-proxy.yml"
  balancer_files  = local.balanced && !local.is_control_plane ? { (local.balancer_pod) = templatefile("nginx-proxy.yml.tpl", {}) } : {}

  # A host that did not answer has an address only if the inventory gives one.
  given_addresses = { for name in groups.kube_control_plane : name => (ipv4_stack ?
    try(hostvars[name].access_ip, hostvars[name].ip, null) : try(hostvars[name].access_ip6, hostvars[name].ip6, null)
  ) }
  unknown_api_servers = [for name in try(kubeadm_cluster.silent, []) : name if local.given_addresses[name] == null]
  api_servers = [for name in difference(groups.kube_control_plane, local.unknown_api_servers) : format("%s:%s", ipwrap(
    local.given_addresses[name] != null ? local.given_addresses[name] :
    ipv4_stack ? hostvars[name].ansible_default_ipv4.address : hostvars[name].ansible_default_ipv6.address
  ), kube_apiserver_port)]
}

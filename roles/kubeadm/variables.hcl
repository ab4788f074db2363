variable "kube_bootstrap" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "kube_version" {
  description = "The version for new hosts, with or without the v. A member's is only reported if it differs."
  type        = string
  default     = "1.34.3"

  validation {
    condition     = match(kube_version, "v?1\\.\\d+\\.\\d+$") && version(kube_version, "1.31", ">=")
    error_message = "Write a whole version, such as 1.34.3. The v1beta4 configuration needs 1.31 or later."
  }
}

variable "kube_pods_subnet" {
  description = "The pods' addresses; two, with a comma, for both families."
  type        = string
  default     = "10.233.64.0/18"

  validation {
    loop          = product(split(",", kube_pods_subnet), split(",", kube_service_addresses))
    condition     = try(!ipoverlap(item[0], item[1]), false) && strcontains(item[0], "/") && strcontains(item[1], "/")
    error_message = "kube_pods_subnet (${item[0]}) and kube_service_addresses (${item[1]}) must be CIDRs that do not overlap."
  }
}

variable "kube_proxy_mode" {
  description = "iptables, ipvs or nftables."
  type        = string
  default     = "iptables"

  validation {
    condition     = contains(["iptables", "ipvs", "nftables"], kube_proxy_mode)
    error_message = "Choose iptables, ipvs or nftables."
  }
}

variable "kube_control_plane_endpoint" {
  description = "host:port of the API for all nodes. By default kube-vip's address, else loadbalancer_apiserver, else the first control-plane host."
  type        = string
  default = (kube_vip_enabled && defined(kube_vip_address) ? "${ipwrap(kube_vip_address)}:${kube_apiserver_port}" :
    defined(loadbalancer_apiserver.address) ? "${ipwrap(loadbalancer_apiserver.address)}:${try(loadbalancer_apiserver.port, kube_apiserver_port)}" :
  "${ipwrap(try(ip, ansible_default_ipv4.address))}:${kube_apiserver_port}")
}

variable "kubeadm_config" {
  description = "kubeadm's own settings by kind, merged over what the role writes."
  type = object({
    InitConfiguration      = optional(map(any), {})
    ClusterConfiguration   = optional(map(any), {})
    JoinConfiguration      = optional(map(any), {})
    KubeletConfiguration   = optional(map(any), {})
    KubeProxyConfiguration = optional(map(any), {})
  })
  default = {}
}

variable "kubeadm_patches" {
  description = "kubeadm's patches. target is such as etcd or kube-apiserver; type is strategic, merge or json."
  type        = list(object({ target = string, type = optional(string, "strategic"), patch = any }))
  default     = []

  validation {
    loop          = kubeadm_patches
    condition     = match(item.target, "[a-z-]+$") && contains(["strategic", "merge", "json"], item.type)
    error_message = "A patch's target is such as etcd or kube-apiserver, and its type is strategic, merge or json."
  }
}

variable "kube_service_addresses" {
  description = "The Services' addresses."
  type        = string
  default     = "10.233.0.0/18"
}

variable "kube_proxy_strict_arp" {
  description = "With ipvs, answer ARP only for the own addresses."
  type        = bool
  default     = false
}

variable "kube_proxy_remove" {
  description = "Do not install kube-proxy."
  type        = bool
  default     = false
}

variable "cluster_name" {
  description = "The cluster's name."
  type        = string
  default     = "cluster.local"
}

variable "dns_domain" {
  description = "The cluster's DNS domain."
  type        = string
  default     = cluster_name
}

variable "kube_cni_manifest" {
  description = "The pod network's manifest on the control machine, applied once, to a new cluster."
  type        = string
  default     = null
}

variable "kube_cni_bin_dir" {
  description = "Where containerd finds the CNI plug-ins."
  type        = string
  default     = "/opt/cni/bin"
}

variable "kube_binaries_dir" {
  description = "A folder on the control machine with kubeadm, kubelet and kubectl, instead of downloading them."
  type        = string
  default     = null
}

variable "kube_download_url" {
  description = "The folder that the binaries are downloaded from."
  type        = string
  default     = "https://dl.k8s.io/release/${local.version}/bin/linux/${lookup({ x86_64 = "amd64", aarch64 = "arm64" }, ansible_architecture, ansible_architecture)}"
}

variable "kube_checksums" {
  description = "Each binary's SHA-256, by name. Without one, the .sha256 file beside it is used."
  type        = map(string)
  default     = {}
}

variable "bin_dir" {
  description = "Where the binaries go."
  type        = string
  default     = "/usr/local/bin"
}

variable "kube_prepare_system" {
  description = "Set up kernel modules, sysctls, swap, containerd and the kubelet's unit. Turn it off for images that have them."
  type        = bool
  default     = true
}

variable "kube_packages" {
  description = "The packages that a new host gets. containerd is left out where it is installed."
  type        = list(string)
  default     = ["containerd", "conntrack", "iptables"]
}

variable "containerd_extra_args" {
  description = "TOML to add to containerd's configuration."
  type        = string
  default     = ""
}

variable "kubeadm_init_phases_skip" {
  description = "Phases of kubeadm init to skip."
  type        = list(string)
  default     = []
}

variable "kubeadm_join_phases_skip" {
  description = "Phases of kubeadm join to skip."
  type        = list(string)
  default     = []
}

variable "kube_image_repo" {
  description = "Takes the place of registry.k8s.io."
  type        = string
  default     = "registry.k8s.io"
}

variable "etcd_image_tag" {
  description = "etcd's tag. This and the next two are kubeadm 1.34's; set them for another version."
  type        = string
  default     = "3.6.5-0"
}

variable "coredns_image_tag" {
  description = "CoreDNS's tag."
  type        = string
  default     = "v1.12.1"
}

variable "pod_infra_image_tag" {
  description = "The pause image's tag."
  type        = string
  default     = "3.10.1"
}

variable "kube_config_dir" {
  description = "Where kubeadm keeps the host's credentials."
  type        = string
  default     = "/etc/kubernetes"
}

variable "kube_manifest_dir" {
  description = "The kubelet's folder for static pods."
  type        = string
  default     = "${kube_config_dir}/manifests"
}

variable "kube_apiserver_port" {
  description = "The API server's port."
  type        = number
  default     = 6443
}

variable "kube_vip_enabled" {
  type    = bool
  default = false
}

locals {
  version          = "v${trimprefix(kube_version, "v")}"
  node_name        = lower(inventory_hostname)
  is_control_plane = contains(group_names, "kube_control_plane")
  binaries         = concat(["kubeadm", "kubelet"], local.is_control_plane ? ["kubectl"] : [])
  config_file      = "${kube_config_dir}/runner-kubeadm.yaml"
  patches_dir      = "${kube_config_dir}/runner-patches"

  # The markers are empty files in a folder whose name carries the format's version. A finished host has none.
  markers      = "${coalesce(runner_state_dir, "/var/lib/runner")}/kubeadm-v1"
  survey_paths = [kube_config_dir, kube_manifest_dir, local.markers]

  # The same for the host in item, whose own variables may differ.
  other_survey_paths = [
    try(hostvars[item].kube_config_dir, "/etc/kubernetes"),
    try(hostvars[item].kube_manifest_dir, "${try(hostvars[item].kube_config_dir, "/etc/kubernetes")}/manifests"),
    "${try(coalesce(hostvars[item].runner_state_dir), "/var/lib/runner")}/kubeadm-v1",
  ]

  installing = defined(kubeadm_host) && kubeadm_host.founds && kubeadm_kind == "init"

  # The marker is written by the same command, so a cut connection cannot separate the two. What a failed
  # kubeadm leaves behind is reset at once, while it is certain to be ours, so that the next run can try again.
  run_kubeadm = <<-SH
    PATH=${quote(bin_dir)}:$PATH
    kubeadm ${kubeadm_host.founds ? "init --skip-token-print" : "join"} --config ${quote(local.config_file)} && : >${quote("${local.markers}/joined")} && exit
    [ ! -e ${quote("${kube_config_dir}/kubelet.conf")} ] || kubeadm reset --force >/dev/null 2>&1
    exit 1
  SH

  join_words = split(" ", regex_replace(trimspace(kubeadm_token.stdout), "\\s+", " "))
  token      = sensitive(local.join_words[index(local.join_words, "--token") + 1])

  registry = dirname([for name in ["apiserver", "controller-manager", "scheduler", "proxy"] : image("${kube_image_repo}/kube-${name}:${local.version}")][0])

  pause_image = image("${kube_image_repo}/pause:${pod_infra_image_tag}")

  node = prune({
    nodeRegistration = prune({
      name             = local.node_name
      criSocket        = "unix:///run/containerd/containerd.sock"
      kubeletExtraArgs = defined(ip) ? [{ name = "node-ip", value = ip }] : null
    })
    patches = length(kubeadm_patches) > 0 ? { directory = local.patches_dir } : null
  })

  api_endpoint = prune({ advertiseAddress = try(ip, null), bindPort = kube_apiserver_port })

  init_documents = [for kind, settings in {
    InitConfiguration = merge(local.node, prune({
      localAPIEndpoint = local.api_endpoint
      bootstrapTokens  = [{ ttl = "30m" }]
      skipPhases       = union(kubeadm_init_phases_skip, kube_proxy_remove ? ["addon/kube-proxy"] : [])
      }), {
      # As in Kubespray, a control-plane host that is also in kube_node runs pods.
      nodeRegistration = merge(local.node.nodeRegistration, contains(group_names, "kube_node") ? { taints = [] } : {})
    })
    ClusterConfiguration = merge({
      kubernetesVersion    = local.version
      clusterName          = cluster_name
      controlPlaneEndpoint = kube_control_plane_endpoint
      imageRepository      = local.registry
      networking           = { podSubnet = kube_pods_subnet, serviceSubnet = kube_service_addresses, dnsDomain = dns_domain }
      dns                  = { imageRepository = dirname(image("${kube_image_repo}/coredns/coredns:${coredns_image_tag}")), imageTag = coredns_image_tag }
      }, defined(kubeadm_config.ClusterConfiguration.etcd.external) ? {} : {
      etcd = { local = { imageRepository = dirname(image("${kube_image_repo}/etcd:${etcd_image_tag}")), imageTag = etcd_image_tag } }
    })
    KubeletConfiguration   = { apiVersion = "kubelet.config.k8s.io/v1beta1", cgroupDriver = "systemd" }
    KubeProxyConfiguration = { apiVersion = "kubeproxy.config.k8s.io/v1alpha1", mode = kube_proxy_mode, ipvs = { strictARP = kube_proxy_strict_arp } }
  } : deepmerge({ apiVersion = "kubeadm.k8s.io/v1beta4", kind = kind }, settings, kubeadm_config[kind])]

  join_document = deepmerge({ apiVersion = "kubeadm.k8s.io/v1beta4", kind = "JoinConfiguration" }, local.node, prune({
    skipPhases = kubeadm_join_phases_skip
    discovery = { bootstrapToken = {
      apiServerEndpoint = local.join_words[index(local.join_words, "join") + 1]
      token             = local.token
      caCertHashes      = [local.join_words[index(local.join_words, "--discovery-token-ca-cert-hash") + 1]]
    } }
    controlPlane = local.is_control_plane ? { localAPIEndpoint = local.api_endpoint, certificateKey = sensitive(kubeadm_certificates.stdout_lines[-1]) } : null
  }), local.is_control_plane && contains(group_names, "kube_node") ? { nodeRegistration = { taints = [] } } : {}, kubeadm_config.JoinConfiguration)
}

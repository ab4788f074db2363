# kubeadm's configuration, put together from all the settings.

variable "kubeadm_config" {
  description = "kubeadm's own settings by kind, merged over what the role writes. Flags, volumes and certSANs are added to the role's."
  type = object({
    InitConfiguration      = optional(map(any), {})
    ClusterConfiguration   = optional(map(any), {})
    JoinConfiguration      = optional(map(any), {})
    KubeletConfiguration   = optional(map(any), {})
    KubeProxyConfiguration = optional(map(any), {})
    UpgradeConfiguration   = optional(map(any), {})
  })
  default = {}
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

variable "kubeadm_feature_gates" {
  description = "kubeadm's own feature gates."
  type        = list(string)
  default     = []

  validation {
    loop          = kubeadm_feature_gates
    condition     = match(item, "(?i)\\w+=(true|false)$")
    error_message = "Write a feature gate as Name=true or Name=false, not as ${item}."
  }
}

variable "kubeadm_ignore_preflight_errors" {
  description = "kubeadm's checks that may fail."
  type        = list(string)
  default     = []
}

variable "kube_asymmetric_encryption_algorithm" {
  description = "The kind of the cluster's keys, such as ECDSA-P256; by default RSA-2048."
  type        = string
  default     = null
}

locals {
  # As in Kubespray, a control-plane host that is also in kube_node runs pods.
  node = {
    patches = { directory = local.patches_dir }
    nodeRegistration = merge(prune({
      name                  = local.node_name
      criSocket             = "unix:///run/containerd/containerd.sock"
      imagePullPolicy       = k8s_image_pull_policy
      ignorePreflightErrors = kubeadm_ignore_preflight_errors
    }), local.is_control_plane && contains(group_names, "kube_node") ? { taints = [] } : {})
  }
  node_flags   = length(local.kubelet_args) > 0 ? { nodeRegistration = { kubeletExtraArgs = local.kubelet_args } } : {}
  api_endpoint = prune({ advertiseAddress = local.chosen_address, bindPort = kube_apiserver_port })

  init_configuration = deepmerge(local.node, prune({
    localAPIEndpoint = local.api_endpoint
    bootstrapTokens  = [{ ttl = "30m" }]
    skipPhases       = union(kubeadm_init_phases_skip, local.without_proxy ? ["addon/kube-proxy"] : [])
  }), kubeadm_config.InitConfiguration, local.node_flags)

  cluster_configuration = deepmerge(prune({
    kubernetesVersion    = local.version
    clusterName          = cluster_name
    controlPlaneEndpoint = local.endpoint
    imageRepository      = local.registry
    encryptionAlgorithm  = kube_asymmetric_encryption_algorithm
    featureGates         = { for gate in kubeadm_feature_gates : split("=", gate)[0] => bool(split("=", gate)[1]) }
    networking           = { podSubnet = join(",", local.pod_subnets), serviceSubnet = join(",", local.service_subnets), dnsDomain = dns_domain }
    proxy                = local.without_proxy ? { disabled = true } : null
    dns                  = prune({ imageRepository = dirname(local.coredns_image), imageTag = coredns_image_tag })
    etcd = (defined(kubeadm_config.ClusterConfiguration.etcd.external) ? null :
    { local = prune({ imageRepository = dirname(local.etcd_image), imageTag = etcd_image_tag }) })
  }), kubeadm_config.ClusterConfiguration, prune({ for name, lists in local.component_lists : name => prune(lists) }))

  kubelet_configuration = deepmerge(prune({
    apiVersion   = "kubelet.config.k8s.io/v1beta1"
    cgroupDriver = "systemd"
    clusterDNS   = enable_nodelocaldns ? [nodelocaldns_ip] : null
  }), kubeadm_config.KubeletConfiguration)

  proxy_configuration = deepmerge({ apiVersion = "kubeproxy.config.k8s.io/v1alpha1" }, local.proxy_settings, kubeadm_config.KubeProxyConfiguration)

  documents = { for kind, settings in {
    InitConfiguration      = local.init_configuration
    ClusterConfiguration   = local.cluster_configuration
    KubeletConfiguration   = local.kubelet_configuration
    KubeProxyConfiguration = local.proxy_configuration
  } : kind => merge({ apiVersion = "kubeadm.k8s.io/v1beta4", kind = kind }, settings) }

  # For the commands that need only a ClusterConfiguration. kubeadm wants an address all the same, and never connects to it.
  bare_init_document = {
    apiVersion       = "kubeadm.k8s.io/v1beta4"
    kind             = "InitConfiguration"
    localAPIEndpoint = { advertiseAddress = ipv4_stack ? "192.0.2.1" : "2001:db8::1" }
    nodeRegistration = { name = local.node_name, criSocket = local.node.nodeRegistration.criSocket }
  }

  upgrade_document = deepmerge(
    { apiVersion = "kubeadm.k8s.io/v1beta4", kind = "UpgradeConfiguration", apply = { kubernetesVersion = local.version } },
    { for command in ["apply", "node"] : command => prune({ patches = { directory = local.patches_dir }, imagePullPolicy = k8s_image_pull_policy }) },
    kubeadm_config.UpgradeConfiguration,
    # kubeadm refuses "all" beside another name.
    { for command, names in local.ignored_in_upgrade : command => { ignorePreflightErrors = contains(names, "all") ? ["all"] : names } },
  )

  # The control-plane nodes were seen to be ready, but for one that this run is to mend.
  ignored_in_upgrade = { for command in ["apply", "node"] : command => distinct([for name in concat(
    ["ControlPlaneNodesReady"], kubeadm_ignore_preflight_errors, try(kubeadm_config.UpgradeConfiguration[command].ignorePreflightErrors, []),
  ) : lower(name) == "all" ? "all" : name]) }

  init_documents = [for kind in ["Init", "Cluster", "Kubelet", "KubeProxy"] : local.documents["${kind}Configuration"]]
}

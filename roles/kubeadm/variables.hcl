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
  default     = "https://dl.k8s.io/release/${_version}/bin/linux/${lookup({ x86_64 = "amd64", aarch64 = "arm64" }, ansible_architecture, ansible_architecture)}"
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

variable "_version" { default = "v${trimprefix(kube_version, "v")}" }
variable "_node_name" { default = lower(inventory_hostname) }
variable "_is_control_plane" { default = contains(group_names, "kube_control_plane") }
variable "_binaries" { default = concat(["kubeadm", "kubelet"], _is_control_plane ? ["kubectl"] : []) }
variable "_config_file" { default = "${kube_config_dir}/runner-kubeadm.yaml" }
variable "_patches_dir" { default = "${kube_config_dir}/runner-patches" }

# The markers are empty files in a folder whose name carries the format's version. A finished host has none.
variable "_markers" { default = "${coalesce(runner_state_dir, "/var/lib/runner")}/kubeadm-v1" }
variable "_marker_names" { default = ["init", "join", "founder", "prepared", "joined", "pre_guest", "leaving", "reset"] }
variable "_survey_paths" { default = [kube_config_dir, kube_manifest_dir, _markers] }

# The same for the host in item, whose own variables may differ.
variable "_other_survey_paths" {
  default = [
    try(hostvars[item].kube_config_dir, "/etc/kubernetes"),
    try(hostvars[item].kube_manifest_dir, "${try(hostvars[item].kube_config_dir, "/etc/kubernetes")}/manifests"),
    "${try(coalesce(hostvars[item].runner_state_dir), "/var/lib/runner")}/kubeadm-v1",
  ]
}

# The control-plane hosts that are members, and not halfway in or out.
variable "_running" {
  default = [for name in groups.kube_control_plane : name if try(contains(kubeadm_control_planes[name], "kubelet.conf") && !contains(kubeadm_control_planes[name], "reset") &&
  (contains(kubeadm_control_planes[name], "joined") || length(intersect(kubeadm_control_planes[name], ["init", "join"])) == 0), false)]
}

variable "_silent" { default = difference(groups.kube_control_plane, keys(kubeadm_control_planes)) }
variable "_own_etcd" { default = anytrue([for name in _running : contains(kubeadm_control_planes[name], "etcd.yaml")]) }
variable "_founder" { default = concat([for name, seen in kubeadm_control_planes : name if contains(seen, "founder")], groups.kube_control_plane)[0] }
variable "_control_host" { default = concat(_running, [_founder])[0] }
variable "_founds" { default = contains(kubeadm_host.markers, "founder") || (length(_running) == 0 && inventory_hostname == _founder) }

# "init" for the hosts of a new cluster, "join" for those added later, "" for finished members.
variable "kubeadm_kind" {
  default = concat(intersect(["init", "join"], kubeadm_host.markers), [kubeadm_host.member ? "" : length(_running) == 0 ? "init" : "join"])[0]
}

variable "_installing" { default = defined(kubeadm_host) && _founds && kubeadm_kind == "init" }

variable "_obstacles" {
  default = compact([
    contains(kubeadm_host.markers, "leaving") ? "This host is halfway out of the cluster. Finish that with remove-node.hcl." : "",
    kubeadm_kind != "" && kubeadm_host.member && !contains(kubeadm_host.markers, "joined") ?
    "kubeadm was cut off on this host. To start it over, run reset.hcl with -l ${inventory_hostname}. If you finished it by hand, create ${_markers}/joined." : "",
    length(_running) > 0 ? "" :
    length(_silent) > 0 ? "${join(", ", _silent)} did not answer and may hold the cluster, so no new one is started." :
    anytrue([for name in ansible_play_hosts : hostvars[name].kubeadm_host.member && length(hostvars[name].kubeadm_host.markers) == 0]) ?
    "Some hosts are members of a cluster, but no host in kube_control_plane is. List that cluster's control plane there, or reset them." :
    !contains(ansible_play_hosts, _founder) ? "There is no cluster yet, and ${_founder}, which would start it, is not in this run." : "",
    length(_running) > 0 && _is_control_plane && !kubeadm_host.member && !_own_etcd ?
    "This cluster's etcd is not kubeadm's own, so a control-plane host cannot be joined from here." : "",
  ])
}

# The marker is written by the same command, so a cut connection cannot separate the two. What a failed
# kubeadm leaves behind is reset at once, while it is certain to be ours, so that the next run can try again.
variable "_run_kubeadm" {
  default = <<-SH
    PATH=${quote(bin_dir)}:$PATH
    kubeadm ${_founds ? "init --skip-token-print" : "join"} --config ${quote(_config_file)} && : >${quote("${_markers}/joined")} && exit
    [ ! -e ${quote("${kube_config_dir}/kubelet.conf")} ] || kubeadm reset --force >/dev/null 2>&1
    exit 1
  SH
}

variable "_token" { default = sensitive(_join_words[index(_join_words, "--token") + 1]) }

variable "_registry" {
  default = dirname([for name in ["apiserver", "controller-manager", "scheduler", "proxy"] : image("${kube_image_repo}/kube-${name}:${_version}")][0])
}

variable "_pause_image" { default = image("${kube_image_repo}/pause:${pod_infra_image_tag}") }

variable "_node" {
  default = prune({
    nodeRegistration = prune({
      name             = _node_name
      criSocket        = "unix:///run/containerd/containerd.sock"
      kubeletExtraArgs = defined(ip) ? [{ name = "node-ip", value = ip }] : null
    })
    patches = length(kubeadm_patches) > 0 ? { directory = _patches_dir } : null
  })
}

variable "_api_endpoint" { default = prune({ advertiseAddress = try(ip, null), bindPort = kube_apiserver_port }) }

variable "_init_documents" {
  default = [for kind, settings in {
    InitConfiguration = merge(_node, prune({
      localAPIEndpoint = _api_endpoint
      bootstrapTokens  = [{ ttl = "30m" }]
      skipPhases       = union(kubeadm_init_phases_skip, kube_proxy_remove ? ["addon/kube-proxy"] : [])
      }), {
      # As in Kubespray, a control-plane host that is also in kube_node runs pods.
      nodeRegistration = merge(_node.nodeRegistration, contains(group_names, "kube_node") ? { taints = [] } : {})
    })
    ClusterConfiguration = merge({
      kubernetesVersion    = _version
      clusterName          = cluster_name
      controlPlaneEndpoint = kube_control_plane_endpoint
      imageRepository      = _registry
      networking           = { podSubnet = kube_pods_subnet, serviceSubnet = kube_service_addresses, dnsDomain = dns_domain }
      dns                  = { imageRepository = dirname(image("${kube_image_repo}/coredns/coredns:${coredns_image_tag}")), imageTag = coredns_image_tag }
      }, defined(kubeadm_config.ClusterConfiguration.etcd.external) ? {} : {
      etcd = { local = { imageRepository = dirname(image("${kube_image_repo}/etcd:${etcd_image_tag}")), imageTag = etcd_image_tag } }
    })
    KubeletConfiguration   = { apiVersion = "kubelet.config.k8s.io/v1beta1", cgroupDriver = "systemd" }
    KubeProxyConfiguration = { apiVersion = "kubeproxy.config.k8s.io/v1alpha1", mode = kube_proxy_mode, ipvs = { strictARP = kube_proxy_strict_arp } }
  } : deepmerge({ apiVersion = "kubeadm.k8s.io/v1beta4", kind = kind }, settings, kubeadm_config[kind])]
}

variable "_join_document" {
  default = deepmerge({ apiVersion = "kubeadm.k8s.io/v1beta4", kind = "JoinConfiguration" }, _node, prune({
    skipPhases = kubeadm_join_phases_skip
    discovery = { bootstrapToken = {
      apiServerEndpoint = _join_words[index(_join_words, "join") + 1]
      token             = _token
      caCertHashes      = [_join_words[index(_join_words, "--discovery-token-ca-cert-hash") + 1]]
    } }
    controlPlane = _is_control_plane ? { localAPIEndpoint = _api_endpoint, certificateKey = sensitive(kubeadm_certificates.stdout_lines[-1]) } : null
  }), _is_control_plane && contains(group_names, "kube_node") ? { nodeRegistration = { taints = [] } } : {}, kubeadm_config.JoinConfiguration)
}

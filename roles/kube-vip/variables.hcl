variable "kube_vip_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "kube_vip_address" {
  description = "The API's address, and a new cluster's controlPlaneEndpoint. Leave it out if kube-vip only serves Services."
  type        = string
  default     = null

  validation {
    condition     = kube_vip_address == null ? !kube_vip_controlplane_enabled : match(kube_vip_address, "[\\w.:-]+$")
    error_message = "Set it to an IP address or a name."
  }
}

variable "kube_vip_version" {
  description = "The version, with or without the v. The role is written for 1.0."
  type        = string
  default     = "1.0.3"

  validation {
    condition     = match(kube_vip_version, "v?1\\.0\\.\\d+")
    error_message = "This role is written for kube-vip 1.0, and other versions read other settings. For only another image, set kube_vip_image_tag."
  }
}

variable "kube_vip_arp_enabled" {
  description = "Announce the address by ARP."
  type        = bool
  default     = false

  validation {
    condition     = !kube_vip_arp_enabled || try(kube_proxy_mode, "") != "ipvs" || try(kube_proxy_strict_arp, false) || try(kube_proxy_remove, false)
    error_message = "With ipvs, ARP mode needs kube_proxy_strict_arp: true."
  }

  validation {
    condition     = anytrue([for mode in ["vip_arp", "bgp_enable", "vip_routingtable", "vip_wireguard"] : bool(try(local.settings[mode], false))])
    error_message = "Nothing would announce an address. Set kube_vip_arp_enabled: true, or kube_vip_bgp_enabled: true."
  }
}

variable "kube_vip_image_repo" {
  description = "The image."
  type        = string
  default     = "${try(github_image_repo, "ghcr.io")}/kube-vip/kube-vip${kube_vip_lb_fwdmethod == "masquerade" ? "-iptables" : ""}"
}

variable "kube_vip_image_tag" {
  description = "Its tag."
  type        = string
  default     = "v${trimprefix(kube_vip_version, "v")}"
}

variable "kube_vip_interface" {
  description = "The interface that gets the address."
  type        = string
  default     = null
}

variable "kube_vip_cidr" {
  description = "The address's prefix length."
  type        = number
  default     = strcontains(coalesce(kube_vip_address, "-"), ":") ? 128 : 32
}

variable "kube_vip_controlplane_enabled" {
  description = "Serve the API on the address."
  type        = bool
  default     = false

  validation {
    condition     = kube_vip_controlplane_enabled || (kube_vip_services_enabled && !local.is_endpoint)
    error_message = "Nothing would hold kube_vip_address. Set kube_vip_controlplane_enabled: true. To serve only Services, set kube_vip_services_enabled: true and no address."
  }
}

variable "kube_vip_services_enabled" {
  description = "Serve Services of type LoadBalancer."
  type        = bool
  default     = false
}

variable "kube_vip_lb_enable" {
  description = "Balance over the API servers, with IPVS. The role loads the kernel's modules, unless kube_prepare_system is off."
  type        = bool
  default     = false
}

variable "kube_vip_lb_port" {
  description = "The port that is balanced."
  type        = number
  default     = kube_apiserver_port
}

variable "kube_vip_lb_fwdmethod" {
  description = "local, tunnel, directroute, bypass or masquerade. The last needs a privileged pod, and another image."
  type        = string
  default     = "local"
}

variable "kube_vip_services_interface" {
  description = "The interface that gets the Services' addresses."
  type        = string
  default     = null
}

variable "kube_vip_svc_leasename" {
  description = "The lease of the election for Services."
  type        = string
  default     = "plndr-svcs-lock"
}

variable "kube_vip_enableServicesElection" {
  description = "Elect a host for each Service."
  type        = bool
  default     = false
}

variable "kube_vip_enable_node_labeling" {
  description = "Label the node that holds an address."
  type        = bool
  default     = false
}

variable "kube_vip_dns_mode" {
  description = "Which addresses of a name to use: first, ipv4, ipv6 or dual."
  type        = string
  default     = "first"
}

variable "kube_vip_ddns_enabled" {
  description = "Get the address for a name by DHCP."
  type        = bool
  default     = false
}

variable "kube_vip_cp_detect" {
  description = "Look for an address at which the API server answers, instead of using 127.0.0.1."
  type        = bool
  default     = false
}

variable "kube_vip_metrics_enabled" {
  description = "Name the metrics port, and label the pod k8s-app: kube-vip."
  type        = bool
  default     = false
}

variable "kube_vip_metrics_port" {
  description = "The metrics port."
  type        = number
  default     = 2112
}

variable "kube_vip_extra_env" {
  description = "kube-vip's other settings, by their environment names. These win, and null takes one away."
  type        = map(any)
  default     = {}
}

variable "k8s_image_pull_policy" {
  description = "The image's pull policy."
  type        = string
  default     = "IfNotPresent"
}

variable "kube_vip_leader_election_enabled" {
  description = "Elect one host to hold the address."
  type        = bool
  default     = kube_vip_arp_enabled
}

variable "kube_vip_leasename" {
  description = "The election's lease."
  type        = string
  default     = "plndr-cp-lock"
}

variable "kube_vip_leaseduration" {
  description = "Seconds that the lease lasts."
  type        = number
  default     = 5
}

variable "kube_vip_renewdeadline" {
  description = "Seconds in which the leader must renew it."
  type        = number
  default     = 3
}

variable "kube_vip_retryperiod" {
  description = "Seconds between tries."
  type        = number
  default     = 1
}

variable "kube_vip_bgp_enabled" {
  description = "Announce the address by BGP."
  type        = bool
  default     = false

  validation {
    condition     = !kube_vip_bgp_enabled || anytrue([for name in ["bgp_peeraddress", "bgp_peers", "annotation"] : defined(local.settings[name])])
    error_message = "kube-vip does not start without a peer. Set kube_vip_bgp_peeraddress or kube_vip_bgppeers."
  }
}

variable "kube_vip_bgp_routerid" {
  description = "This host's router id. By default its ip, or else its default IPv4 address."
  type        = string
  default     = null

  validation {
    condition     = !kube_vip_bgp_enabled || (match(local.router_id, "[\\d.]+$") && can(iprange(local.router_id)))
    error_message = "A router id is an IPv4 address, and ${local.router_id} is none. Set kube_vip_bgp_routerid for each host."
  }

  validation {
    warning = true
    condition = !kube_vip_bgp_enabled || kube_vip_bgp_routerid == null || length([
      for name in try(groups.kube_control_plane, []) : name if try(hostvars[name].kube_vip_bgp_routerid, null) == kube_vip_bgp_routerid
    ]) <= 1
    error_message = "Several hosts have the router id ${kube_vip_bgp_routerid}. Give each its own, or leave it out to use each host's address."
  }
}

variable "kube_vip_local_as" {
  description = "This host's AS number."
  type        = number
  default     = 65000
}

variable "kube_vip_bgp_peeraddress" {
  description = "The peer's address."
  type        = string
  default     = null
}

variable "kube_vip_bgp_peeras" {
  description = "The peer's AS number."
  type        = number
  default     = 65000
}

variable "kube_vip_bgp_peerpass" {
  description = "The peer's password."
  type        = string
  default     = null
  sensitive   = true
}

variable "kube_vip_bgppeers" {
  description = "Several peers, each as address:AS:password:multihop."
  type        = list(string)
  default     = []
}

variable "kube_vip_bgp_sourceip" {
  description = "The address that sessions come from."
  type        = string
  default     = null

  validation {
    condition     = !defined(local.settings.bgp_sourceip) || !defined(local.settings.bgp_sourceif)
    error_message = "kube-vip takes only one of kube_vip_bgp_sourceip and kube_vip_bgp_sourceif."
  }
}

variable "kube_vip_bgp_sourceif" {
  description = "The interface that sessions come from."
  type        = string
  default     = null
}

variable "kube_vip_settle_time" {
  description = "How long the kubelet gets to restart the pod, before the address is tried."
  type        = string
  default     = "5s"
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

# Set by the kubeadm role, for the host that is about to run kubeadm init.
variable "_kube_vip_founding" { default = false }

locals {
  router_id = try(coalesce(kube_vip_bgp_routerid), coalesce(ip), ansible_default_ipv4.address)

  is_endpoint = (kube_vip_address != null && bool(try(kube_bootstrap, false)) &&
  (!defined(kube_control_plane_endpoint) || startswith(kube_control_plane_endpoint, "${ipwrap(kube_vip_address)}:")))

  # Every setting that the role knows, in groups that are on or off together.
  groups = [
    { on = true, env = {
      address      = kube_vip_address, port = kube_apiserver_port, vip_nodename = lower(inventory_hostname), vip_arp = kube_vip_arp_enabled
      vip_subnet   = kube_vip_cidr, vip_interface = kube_vip_interface, vip_servicesinterface = kube_vip_services_interface
      dns_mode     = kube_vip_dns_mode, svc_enable = kube_vip_services_enabled, svc_leasename = kube_vip_svc_leasename
      svc_election = kube_vip_enableServicesElection, enable_node_labeling = kube_vip_enable_node_labeling
      lb_fwdmethod = kube_vip_lb_fwdmethod
    } },
    { on = kube_vip_controlplane_enabled, env = {
      cp_enable = true, cp_namespace = "kube-system", vip_ddns = kube_vip_ddns_enabled, cp_detect = kube_vip_cp_detect
    } },
    { on = kube_vip_lb_enable, env = { lb_enable = true, lb_port = kube_vip_lb_port } },
    { on = kube_vip_metrics_enabled, env = { prometheus_server = ":${kube_vip_metrics_port}" } },
    { on = kube_vip_leader_election_enabled, env = {
      vip_leaderelection = true, vip_leasename = kube_vip_leasename, vip_leaseduration = kube_vip_leaseduration
      vip_renewdeadline  = kube_vip_renewdeadline, vip_retryperiod = kube_vip_retryperiod
    } },
    { on = kube_vip_bgp_enabled, env = {
      bgp_enable   = true, bgp_as = kube_vip_local_as, bgp_peeraddress = kube_vip_bgp_peeraddress, bgp_peeras = kube_vip_bgp_peeras
      bgp_peerpass = kube_vip_bgp_peerpass, bgp_sourceip = kube_vip_bgp_sourceip, bgp_sourceif = kube_vip_bgp_sourceif
      # A peer is address:AS:password:multihop.
      bgp_peers = join(",", [for peer in coalesce(kube_vip_bgppeers, []) : search(peer, "^(\\[.*\\]|[^:]*):\\d+:[^:]") ? sensitive(peer) : peer])
    } },
  ]

  # kube-vip's own defaults. Writing them would restart every running pod for nothing.
  defaults = {
    dns_mode     = "first", svc_enable = "false", svc_leasename = "plndr-svcs-lock", svc_election = "false", enable_node_labeling = "false"
    lb_fwdmethod = "local", vip_ddns = "false", cp_detect = "false"
  }

  # The settings that the inventory alone decides.
  settings = { for name, setting in prune(merge(merge([for group in local.groups : group.env if group.on]...), kube_vip_extra_env)) :
  name => tostring(setting) if tostring(setting) != try(local.defaults[name], null) }

  # vip_cidr and vip_address are the old names of vip_subnet and address.
  known = flatten([[for group in local.groups : keys(group.env)], keys(kube_vip_extra_env), "bgp_routerid", "vip_cidr", "vip_address"])

  environment = merge(kube_vip_bgp_enabled ? { bgp_routerid = local.router_id } : {}, local.settings)
}

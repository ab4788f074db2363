variable "kube_vip_enabled" {
  description = "The role's switch."
  type        = bool
  default     = false
}

variable "kube_vip_address" {
  description = "The address. It is also the cluster's controlPlaneEndpoint."
  type        = string

  validation {
    condition     = match(kube_vip_address, "[\\w.:-]+$")
    error_message = "It must be an IP address or a name."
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
}

variable "kube_vip_image_repo" {
  description = "The image."
  type        = string
  default     = "${try(github_image_repo, "ghcr.io")}/kube-vip/kube-vip"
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
  default     = 32
}

variable "kube_vip_controlplane_enabled" {
  description = "Serve the API on the address."
  type        = bool
  default     = false
}

variable "kube_vip_services_enabled" {
  description = "Serve Services of type LoadBalancer."
  type        = bool
  default     = false
}

variable "kube_vip_lb_enable" {
  description = "Balance over the API servers."
  type        = bool
  default     = false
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
}

variable "kube_vip_bgp_routerid" {
  description = "This host's router id."
  type        = string
  default     = null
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

variable "_kube_vip_founding" { default = false }

variable "_kube_vip_environment" {
  default = prune(merge(
    {
      address    = kube_vip_address, port = kube_apiserver_port, vip_nodename = lower(inventory_hostname), vip_arp = kube_vip_arp_enabled
      vip_subnet = kube_vip_cidr, vip_interface = kube_vip_interface
    },
    kube_vip_controlplane_enabled ? { cp_enable = true, cp_namespace = "kube-system" } : {},
    kube_vip_services_enabled ? { svc_enable = true } : {},
    kube_vip_lb_enable ? { lb_enable = true } : {},
    kube_vip_leader_election_enabled ? {
      vip_leaderelection = true, vip_leasename = kube_vip_leasename, vip_leaseduration = kube_vip_leaseduration
      vip_renewdeadline  = kube_vip_renewdeadline, vip_retryperiod = kube_vip_retryperiod
    } : {},
    kube_vip_bgp_enabled ? {
      bgp_enable = true, bgp_routerid = kube_vip_bgp_routerid, bgp_as = kube_vip_local_as, bgp_peeraddress = kube_vip_bgp_peeraddress
      bgp_peeras = kube_vip_bgp_peeras, bgp_peerpass = kube_vip_bgp_peerpass
      # A peer is address:AS:password:multihop.
      bgp_peers = join(",", [for peer in kube_vip_bgppeers : search(peer, ":\\d+:[^:]+(:(true|false))?$") ? sensitive(peer) : peer])
    } : {},
  ))
}

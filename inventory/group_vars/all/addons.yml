metrics_server_enabled: true

metallb_enabled: true
metallb_config:
  address_pools:
    primary:
      ip_range:
        - 192.0.2.100-192.0.2.199
    reserved:
      ip_range:
        - 198.51.100.0/28
      auto_assign: false
    ipv6:
      ip_range:
        - 2001:db8:1::/112
  layer2:
    - primary
    - ipv6
  # layer3:
  #   communities:
  #     vpn-only: "64512:100"
  #   metallb_peers:
  #     router1:
  #       peer_address: 192.0.2.1
  #       peer_asn: 64512
  #       my_asn: 4200000000
  #       address_pool: [reserved]
  #       communities: [vpn-only]

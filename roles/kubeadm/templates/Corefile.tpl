{% for block in nodelocaldns_external_zones %}
{{ join(" ", block.zones) }} {
  bind {{ nodelocaldns_ip }}
  errors
  cache {{ block.cache }}
{% for rule in block.rewrite %}
  rewrite {{ rule }}
{% endfor %}
  forward . {{ join(" ", block.nameservers) }}
  prometheus :{{ nodelocaldns_prometheus_port }}
}
{% endfor %}
{# kubeadm gives CoreDNS the tenth address of the Services' range. TCP keeps the lookups out of conntrack's races. #}
{{ dns_domain }} in-addr.arpa ip6.arpa {
  bind {{ nodelocaldns_ip }}
  errors
  cache 30 {
    denial 9984 5
  }
  forward . {{ cidrhost(local.service_subnets.0, 10) }} {
    force_tcp
  }
  prometheus :{{ nodelocaldns_prometheus_port }}
  health {{ ipwrap(nodelocaldns_ip) }}:{{ nodelocaldns_health_port }}
}
. {
  bind {{ nodelocaldns_ip }}
  errors
  cache 30
  loop
  forward . /etc/resolv.conf
  prometheus :{{ nodelocaldns_prometheus_port }}
}

{% set layer3 = metallb_config.layer3 %}
{% macro object(version, kind, name) %}
---
apiVersion: metallb.io/{{ version }}
kind: {{ kind }}
metadata: {name: {{ name|json }}, namespace: {{ metallb_namespace|json }} }
spec:
{% endmacro %}
{{ object("v1beta1", "Community", "well-known") }}
  communities:
    - {name: no-export, value: "65535:65281"}
    - {name: no-advertise, value: "65535:65282"}
    - {name: local-as, value: "65535:65283"}
    - {name: nopeer, value: "65535:65284"}
{% for alias, value in layer3.communities %}
{{ object("v1beta1", "Community", local.community_names[alias]) }}
  communities:
    - {name: {{ alias|json }}, value: {{ value|json }} }
{% endfor %}
{% for name, peer in layer3.metallb_peers %}
{% set hold_time = peer.hold_time|default:layer3.defaults.hold_time %}
{% set aggregates = peer.aggregation_length|default:32 <= 30 %}
{{ object("v1beta2", "BGPPeer", name) }}
  myASN: {{ peer.my_asn }}
  peerASN: {{ peer.peer_asn }}
  peerAddress: {{ peer.peer_address|json }}
  peerPort: {{ peer.peer_port|default:layer3.defaults.peer_port }}
  {% if hold_time %}
  holdTime: {{ regex_replace(hold_time, "^([0-9]+)$", "\\1s")|json }}
  {% endif %}
  password: {{ peer.password|json }}
  routerID: {{ peer.router_id|json }}
  sourceAddress: {{ peer.source_address|json }}
  ebgpMultiHop: {{ peer.multihop|json }}
{{ object("v1beta1", "BGPAdvertisement", format("%s-external", name)) }}
  peers: [{{ name|json }}]
  ipAddressPools: {{ peer.address_pool|json }}
  communities: {{ peer.communities|json }}
{% if aggregates %}
  aggregationLength: {{ peer.aggregation_length }}
{{ object("v1beta1", "BGPAdvertisement", format("%s-local", name)) }}
  peers: [{{ name|json }}]
  ipAddressPools: {{ peer.address_pool|json }}
  communities: [no-advertise]
  aggregationLength: 32
  aggregationLengthV6: 128
  localPref: {{ peer.localpref|default:100 }}
{% else %}
  localPref: {{ peer.localpref|json }}
{% endif %}
{% endfor %}

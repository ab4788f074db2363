{% for name, pool in metallb_config.address_pools %}
---
apiVersion: metallb.io/v1beta1
kind: IPAddressPool
metadata: {name: {{ name|json }}, namespace: {{ metallb_namespace|json }} }
spec:
  addresses: {{ pool.ip_range|json }}
  autoAssign: {{ pool.auto_assign|default:metallb_auto_assign }}
  avoidBuggyIPs: {{ pool.avoid_buggy_ips|default:metallb_avoid_buggy_ips }}
{% endfor %}

{% for pool in distinct(metallb_config.layer2) %}
---
apiVersion: metallb.io/v1beta1
kind: L2Advertisement
metadata: {name: {{ pool|json }}, namespace: {{ metallb_namespace|json }} }
spec:
  ipAddressPools: [{{ pool|json }}]
{% endfor %}

{# What the control cluster and each member have alike. #}
{% import "rbac.tpl" account, role, rule, binding %}
{% include "namespace.tpl" with name="kosmos-system" %}
{{ account("kosmos-control", "kosmos-system") }}
{{ account("clusterlink-operator", "kosmos-system") }}
{% for name in cluster_roles %}
{{ role("ClusterRole", name, "") }}
  - {{ rule("*", "*", "*") }}
  - {nonResourceURLs: ["*"], verbs: [get]}
{% if name == "kosmos" %}
{{ binding("ClusterRole", name, name, "kosmos-control clusterlink-controller-manager clusterlink-operator", "kosmos-system") }}
{% else %}
{{ account(name, "kosmos-system") }}
{{ binding("ClusterRole", name, name, name, "kosmos-system") }}
{% endif %}
{% endfor %}
---
apiVersion: v1
kind: Secret
metadata:
  name: controlpanel-config
  namespace: kosmos-system
  annotations:
    {# The operator copies these credentials, and leaves the copy when a cluster is removed. #}
    runner.io/also-delete: "[{apiVersion: v1, kind: Secret, name: clusterlink-agent-proxy}]"
data:
  kubeconfig: {{ base64encode(kubeconfig(kosmos_control_kubeconfig)) }}

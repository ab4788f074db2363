{% for name, cluster in local.clusters %}
---
apiVersion: kosmos.io/v1alpha1
kind: Cluster
metadata:
  name: {{ name|json }}
  {% if name == "kosmos-control-cluster" %}
  annotations: {kosmos.io/cluster-role: root}
  {% else %}
  annotations:
    {# The cluster manager makes this Node for the member, and leaves it. #}
    runner.io/also-delete: "[{apiVersion: v1, kind: Node, name: kosmos-{{ name }} }]"
    {% if not cluster.inner_kubeconfig %}
    runner.io/member-kubeconfig: spec.kubeconfig
    {% endif %}
  {% endif %}
spec:
  {% if cluster.inner_kubeconfig %}
  kubeconfig: {{ base64encode(kubeconfig(cluster.inner_kubeconfig)) }}
  {% else %}
  kubeconfig: {{ base64encode(kubeconfig(cluster.kubeconfig, cluster.context)) }}
  {% endif %}
  namespace: kosmos-system
  imageRepository: {{ local.repository|json }}
  clusterTreeOptions: {enable: {{ cluster.enable_tree }} }
  clusterLinkOptions:
    enable: {{ cluster.enable_link }}
    cni: {{ cluster.cni|json }}
    defaultNICName: {{ cluster.default_nic|json }}
    networkType: {{ cluster.network_type }}
    ipFamily: {{ cluster.ip_family }}
    {% if cluster.global_cidrs_map %}
    globalCIDRsMap: {{ cluster.global_cidrs_map|json }}
    {% endif %}
    bridgeCIDRs: {ip: 220.0.0.0/8, ip6: "9480::0/16"}
    localCIDRs: {ip: 210.0.0.0/8, ip6: "9470::0/16"}
{% endfor %}

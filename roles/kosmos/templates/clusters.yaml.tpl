{% for name, cluster in _kosmos_all %}
---
apiVersion: kosmos.io/v1alpha1
kind: Cluster
metadata:
  name: {{ name|json }}
  {% if name == "kosmos-control-cluster" %}
  annotations: {kosmos.io/cluster-role: root}
  {% elif not cluster.inner_kubeconfig %}
  annotations: {runner.io/member-kubeconfig: spec.kubeconfig}
  {% endif %}
spec:
  {% if cluster.inner_kubeconfig %}
  kubeconfig: {{ base64encode(kubeconfig(cluster.inner_kubeconfig)) }}
  {% else %}
  kubeconfig: {{ base64encode(kubeconfig(cluster.kubeconfig, cluster.context)) }}
  {% endif %}
  namespace: kosmos-system
  imageRepository: {{ _kosmos_repository|json }}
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

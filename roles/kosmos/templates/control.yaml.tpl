{% import "env.tpl" from_field %}
{% set cluster_roles = ["kosmos", "clusterlink-network-manager", "clustertree"] %}
{% if kosmos_floater_enabled %}
{% set cluster_roles = concat(cluster_roles, ["clusterlink-floater"]) %}
{% endif %}
{% include "access.yaml.tpl" %}
{% include "link-crds.yaml.tpl" %}
{% include "tree-crds.yaml.tpl" %}
{% macro workload(kind, name, app, service_account) %}
---
apiVersion: apps/v1
kind: {{ kind }}
metadata: {name: {{ name }}, namespace: kosmos-system, labels: {app: {{ app }} } }
spec:
  {% if kind == "Deployment" %}
  replicas: 1
  {% endif %}
  selector: {matchLabels: {app: {{ app }} } }
  template:
    metadata: {labels: {app: {{ app }} } }
    spec:
      serviceAccountName: {{ service_account }}
      imagePullSecrets: {{ _pull_secrets|json }}
      containers:
        - name: {{ name }}
          image: {{ image(_kosmos_images[name])|json }}
          imagePullPolicy: IfNotPresent
          command: [{{ name }}]
{% endmacro %}
{{ workload("Deployment", "clusterlink-network-manager", "clusterlink-network-manager", "clusterlink-network-manager") }}
{{ workload("Deployment", "clusterlink-operator", "operator", "clusterlink-operator") }}
          args: [--controlpanel-kubeconfig=/etc/clusterlink-operator/kubeconfig]
          env:
            - {name: VERSION, value: {{ kosmos_image_version|json }} }
            - {name: USE_PROXY, value: "false"}
          volumeMounts: [{name: controlpanel-config, mountPath: /etc/clusterlink-operator, readOnly: true}]
      volumes: [{name: controlpanel-config, secret: {secretName: controlpanel-config} }]
{{ workload("Deployment", "clustertree-cluster-manager", "clustertree-cluster-manager", "clustertree") }}
          args: [--multi-cluster-service=true]
          env:
            - {name: APISERVER_CERT_LOCATION, value: /etc/cluster-tree/cert/cert.pem}
            - {name: APISERVER_KEY_LOCATION, value: /etc/cluster-tree/cert/key.pem}
            - {{ from_field("LEAF_NODE_IP", "status.podIP") }}
          volumeMounts: [{name: credentials, mountPath: /etc/cluster-tree/cert, readOnly: true}]
      volumes: [{name: credentials, secret: {secretName: clustertree-cluster-manager} }]
---
apiVersion: v1
kind: Secret
metadata:
  name: clustertree-cluster-manager
  namespace: kosmos-system
  annotations: {runner.io/self-signed: "cert.pem,key.pem"}
{% if kosmos_floater_enabled %}
{{ workload("DaemonSet", "clusterlink-floater", "clusterlink-floater", "clusterlink-floater") }}
          securityContext: {privileged: true}
          env:
            - {name: PORT, value: "8889"}
            - {name: ENABLE_ANALYSIS, value: "false"}
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: kosmos.io/exclude, operator: DoesNotExist}]}]
{% endif %}

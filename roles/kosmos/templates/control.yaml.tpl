{% import "env.tpl" from_field %}
{% set cluster_roles = ["kosmos", "clusterlink-network-manager", "clustertree"] %}
{% if kosmos_floater_enabled %}
{% set cluster_roles = concat(cluster_roles, ["clusterlink-floater"]) %}
{% endif %}
{% include "access.yaml.tpl" %}
{% include "link-crds.yaml.tpl" %}
{% include "tree-crds.yaml.tpl" %}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: clusterlink-network-manager, namespace: kosmos-system, labels: {app: clusterlink-network-manager} }
spec:
  replicas: 1
  selector: {matchLabels: {app: clusterlink-network-manager} }
  template:
    metadata: {labels: {app: clusterlink-network-manager} }
    spec:
      serviceAccountName: clusterlink-network-manager
      imagePullSecrets: {{ _pull_secrets|json }}
      containers:
        - name: clusterlink-network-manager
          image: {{ image(local.images["clusterlink-network-manager"])|json }}
          imagePullPolicy: IfNotPresent
          command: [clusterlink-network-manager]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: clusterlink-operator, namespace: kosmos-system, labels: {app: operator} }
spec:
  replicas: 1
  selector: {matchLabels: {app: operator} }
  template:
    metadata:
      labels: {app: operator}
      {# The operator reads the kubeconfig once, and hands that copy to every member. #}
      annotations: {runner.io/config-hash: {{ substr(sha256(kubeconfig(kosmos_control_kubeconfig)), 0, 16)|json }} }
    spec:
      serviceAccountName: clusterlink-operator
      imagePullSecrets: {{ _pull_secrets|json }}
      containers:
        - name: clusterlink-operator
          image: {{ image(local.images["clusterlink-operator"])|json }}
          imagePullPolicy: IfNotPresent
          command: [clusterlink-operator]
          args: [--controlpanel-kubeconfig=/etc/clusterlink-operator/kubeconfig]
          env:
            - {name: VERSION, value: {{ kosmos_image_version|json }} }
            - {name: USE_PROXY, value: "false"}
          volumeMounts: [{name: controlpanel-config, mountPath: /etc/clusterlink-operator, readOnly: true}]
      volumes: [{name: controlpanel-config, secret: {secretName: controlpanel-config} }]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: clustertree-cluster-manager, namespace: kosmos-system, labels: {app: clustertree-cluster-manager} }
spec:
  replicas: 1
  selector: {matchLabels: {app: clustertree-cluster-manager} }
  template:
    metadata: {labels: {app: clustertree-cluster-manager} }
    spec:
      serviceAccountName: clustertree
      imagePullSecrets: {{ _pull_secrets|json }}
      containers:
        - name: clustertree-cluster-manager
          image: {{ image(local.images["clustertree-cluster-manager"])|json }}
          imagePullPolicy: IfNotPresent
          command: [clustertree-cluster-manager]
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
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: clusterlink-floater, namespace: kosmos-system, labels: {app: clusterlink-floater} }
spec:
  selector: {matchLabels: {app: clusterlink-floater} }
  template:
    metadata: {labels: {app: clusterlink-floater} }
    spec:
      serviceAccountName: clusterlink-floater
      imagePullSecrets: {{ _pull_secrets|json }}
      containers:
        - name: clusterlink-floater
          image: {{ image(local.images["clusterlink-floater"])|json }}
          imagePullPolicy: IfNotPresent
          command: [clusterlink-floater]
          securityContext: {privileged: true}
          env:
            - {name: PORT, value: "8889"}
            - {name: ENABLE_ANALYSIS, value: "false"}
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              {# A member shows as a node with the second label, on which a DaemonSet's pod stays Pending for good. #}
              - matchExpressions: [{key: kosmos.io/exclude, operator: DoesNotExist}, {key: kosmos.io/node, operator: DoesNotExist}]
{% endif %}

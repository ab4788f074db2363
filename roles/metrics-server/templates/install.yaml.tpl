{% import "rbac.tpl" account, role, rule, binding %}
{% set labels = "{k8s-app: metrics-server}" %}
{% include "namespace.tpl" with name="kube-system" %}
{{ account("metrics-server", "kube-system", labels) }}
{{ role("ClusterRole", "system:metrics-server", "", labels) }}
  - {{ rule("core", "nodes/metrics", "get") }}
  - {{ rule("core", "pods nodes", "get list watch") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: system:aggregated-metrics-reader
  labels:
    k8s-app: metrics-server
    {% for to in ["view", "edit", "admin"] %}
    rbac.authorization.k8s.io/aggregate-to-{{ to }}: "true"
    {% endfor %}
rules:
  - {{ rule("metrics.k8s.io", "pods nodes", "get list watch") }}
{{ binding("ClusterRole", "system:metrics-server", "system:metrics-server", "metrics-server", "kube-system", labels) }}
{{ binding("ClusterRole", "metrics-server:system:auth-delegator", "system:auth-delegator", "metrics-server", "kube-system", labels) }}
{{ binding("Role", "metrics-server-auth-reader", "extension-apiserver-authentication-reader", "metrics-server", "kube-system", labels) }}
---
apiVersion: v1
kind: Service
metadata: {name: metrics-server, namespace: kube-system, labels: {{ labels }} }
spec:
  selector: {{ labels }}
  ports: [{name: https, port: 443, protocol: TCP, targetPort: https}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: metrics-server, namespace: kube-system, labels: {{ labels }} }
spec:
  replicas: {{ metrics_server_replicas }}
  selector: {matchLabels: {{ labels }} }
  strategy: {rollingUpdate: {maxUnavailable: 0} }
  template:
    metadata: {labels: {{ labels }} }
    spec:
      serviceAccountName: metrics-server
      priorityClassName: system-cluster-critical
      imagePullSecrets: {{ _pull_secrets|json }}
      {% if metrics_server_host_network %}
      hostNetwork: true
      {% endif %}
      {% if metrics_server_nodeselector %}
      nodeSelector: {{ metrics_server_nodeselector|json }}
      {% endif %}
      affinity: {{ local.affinity|json }}
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
        {% for toleration in metrics_server_extra_tolerations %}
        - {{ toleration|json }}
        {% endfor %}
      containers:
        - name: metrics-server
          image: {{ image(format("%s:%s", metrics_server_image_repo, metrics_server_image_tag))|json }}
          imagePullPolicy: {{ k8s_image_pull_policy|json }}
          args:
            - --cert-dir=/tmp
            - --secure-port={{ metrics_server_container_port }}
            {% if metrics_server_kubelet_preferred_address_types %}
            - {{ format("--kubelet-preferred-address-types=%s", metrics_server_kubelet_preferred_address_types)|json }}
            {% endif %}
            - --kubelet-use-node-status-port
            - {{ format("--metric-resolution=%s", metrics_server_metric_resolution)|json }}
            {% if metrics_server_kubelet_insecure_tls %}
            - --kubelet-insecure-tls=true
            {% endif %}
          ports: [{name: https, containerPort: {{ metrics_server_container_port }}, protocol: TCP}]
          livenessProbe: {httpGet: {path: /livez, port: https, scheme: HTTPS}, periodSeconds: 10, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /readyz, port: https, scheme: HTTPS}, initialDelaySeconds: 20, periodSeconds: 10, failureThreshold: 3}
          resources:
            limits: {cpu: {{ metrics_server_limits_cpu|json }}, memory: {{ metrics_server_limits_memory|json }} }
            requests: {cpu: {{ metrics_server_requests_cpu|json }}, memory: {{ metrics_server_requests_memory|json }} }
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {} }]
{% if metrics_server_replicas > 1 %}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: metrics-server, namespace: kube-system, labels: {{ labels }} }
spec:
  minAvailable: 1
  selector: {matchLabels: {{ labels }} }
{% endif %}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io, labels: {{ labels }} }
spec:
  group: metrics.k8s.io
  version: v1beta1
  service: {name: metrics-server, namespace: kube-system}
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 100
  versionPriority: 100

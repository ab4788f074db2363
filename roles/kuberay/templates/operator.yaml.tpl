{% import "rbac.tpl" account, role, rule, binding %}
{% set ns = kuberay_namespace %}
{% set labels = "{app.kubernetes.io/name: kuberay-operator, app.kubernetes.io/instance: kuberay-operator}" %}
{% set manage = "create delete get list patch update watch" %}
{% include "namespace.tpl" with name=ns %}
{% include "crds.yaml.tpl" %}
{{ account("kuberay-operator", ns, labels) }}
{% for kind in ["rayjob", "rayservice"] %}
{% for access in [["editor", manage], ["viewer", "get list watch"]] %}
{{ role("ClusterRole", format("%s-%s-role", kind, access.0), ns, labels) }}
  - {{ rule("ray.io", format("%ss", kind), access.1) }}
  - {{ rule("ray.io", format("%ss/status", kind), "get") }}
{% endfor %}
{% endfor %}
{{ role("ClusterRole", "kuberay-operator", ns, labels) }}
  - {{ rule("core", "endpoints", "get list watch") }}
  - {{ rule("core", "events pods/status services", manage) }}
  - {{ rule("core", "pods", "create delete deletecollection get list patch update watch") }}
  - {{ rule("core", "pods/proxy services/status", "get patch update") }}
  - {{ rule("core", "pods/resize", "patch") }}
{% if local.has_auth %}
  - {{ rule("core", "secrets", "create get list watch") }}
{% endif %}
  - {{ rule("core", "serviceaccounts", "create delete get list watch") }}
  - {{ rule("core", "services/proxy", "create get patch update") }}
  - {{ rule("batch", "jobs", manage) }}
  - {{ rule("coordination.k8s.io", "leases", "create get list update") }}
  - {{ rule("extensions networking.k8s.io", "ingresses", manage) }}
  - {{ rule("gateway.networking.k8s.io", "gateways httproutes", "create get list update watch") }}
  - {{ rule("networking.k8s.io", "ingressclasses", "get list watch") }}
  - {{ rule("ray.io", "rayclusters rayjobs rayservices", manage) }}
  - {{ rule("ray.io", "rayclusters/finalizers rayjobs/finalizers rayservices/finalizers", "update") }}
  - {{ rule("ray.io", "rayclusters/status rayjobs/status rayservices/status", "get patch update") }}
  - {{ rule("rbac.authorization.k8s.io", "rolebindings", "create delete get list watch") }}
  - {{ rule("rbac.authorization.k8s.io", "roles", "create delete get list update watch") }}
  - {{ rule("route.openshift.io", "routes", manage) }}
{{ binding("ClusterRole", "kuberay-operator", "kuberay-operator", "kuberay-operator", ns, labels) }}
{{ role("Role", "kuberay-operator-leader-election", ns, labels) }}
  - {{ rule("core", "configmaps", "get list watch create update patch delete") }}
  - {{ rule("core", "events", "create") }}
  - {{ rule("coordination.k8s.io", "leases", "create get list update") }}
{{ binding("Role", "kuberay-operator-leader-election", "kuberay-operator-leader-election", "kuberay-operator", ns, labels) }}
---
apiVersion: v1
kind: Service
metadata: {name: kuberay-operator, namespace: {{ ns|json }}, labels: {{ labels }} }
spec:
  type: ClusterIP
  selector: {{ labels }}
  ports: [{name: http, port: 8080, protocol: TCP, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kuberay-operator, namespace: {{ ns|json }}, labels: {{ labels }} }
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {{ labels }} }
  template:
    metadata:
      labels: {app.kubernetes.io/name: kuberay-operator, app.kubernetes.io/instance: kuberay-operator, app.kubernetes.io/component: kuberay-operator}
    spec:
      serviceAccountName: kuberay-operator
      imagePullSecrets: {{ _pull_secrets|json }}
      containers:
        - name: kuberay-operator
          image: {{ image(kuberay_image)|json }}
          imagePullPolicy: IfNotPresent
          command: [/manager]
          args:
            - --feature-gates=RayClusterStatusConditions=true,RayJobDeletionPolicy=false,RayMultiHostIndexing=false,RayServiceIncrementalUpgrade=false
            - --log-stdout-encoder=json
            - --log-file-encoder=json
            - --enable-leader-election=true
            - --enable-metrics=true
            - --reconcile-concurrency=1
            - --qps=100
            - --burst=200
          ports: [{name: http, containerPort: 8080, protocol: TCP}]
          {% for probe in ["livenessProbe", "readinessProbe"] %}
          {{ probe }}: {httpGet: {path: /metrics, port: http}, initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 5}
          {% endfor %}
          resources:
            limits: {cpu: 100m, memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}

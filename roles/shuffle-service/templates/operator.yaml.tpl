{% import "rbac.tpl" role, rule, binding %}
{% import "env.tpl" from_field %}
{% set ns = shuffle_service.namespace %}
{% set write = "get list watch create update delete" %}
{% include "namespace.tpl" with name=ns %}
{% include "crd.yaml.tpl" %}
{% for part in ["controller", "webhook"] %}
{% set name = format("rss-%s", part) %}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ name }}
  namespace: {{ ns|json }}
  {% if part == "webhook" %}
  annotations:
    {# The webhook makes these itself. The configurations fail closed, so without it they would keep pods from being deleted. #}
    runner.io/also-delete: |
      - {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, name: rss-webhook}
      - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, name: rss-webhook}
      - {apiVersion: v1, kind: Secret, name: rss-webhook-certs}
  {% endif %}
{{ role("ClusterRole", format("%s-role", name), ns) }}
  - {{ rule("core", "pods", "get list watch delete") }}
  - {{ rule("uniffle.apache.org", "remoteshuffleservices remoteshuffleservices/status", "get list watch update") }}
  - {{ rule("admissionregistration.k8s.io", "validatingwebhookconfigurations mutatingwebhookconfigurations", write) }}
  - {{ rule("coordination.k8s.io", "leases", write) }}
  - {{ rule("core", "events", "list watch create update patch") }}
{% if part == "controller" %}
  - {{ rule("core", "configmaps secrets services serviceaccounts", format("%s patch", write)) }}
  - {{ rule("apps", "deployments statefulsets", format("%s patch", write)) }}
  - {{ rule("autoscaling", "horizontalpodautoscalers", format("%s patch", write)) }}
{% else %}
  - {{ rule("core", "configmaps secrets", write) }}
  - {{ rule("node.k8s.io", "runtimeclasses", "get list watch") }}
  - {{ rule("autoscaling", "horizontalpodautoscalers", "get list watch") }}
  - {{ rule("apps", "statefulsets", "get list watch") }}
{% endif %}
{{ binding("ClusterRole", format("%s-role-binding", name), format("%s-role", name), name, ns) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ name }}, namespace: {{ ns|json }} }
spec:
  replicas: 1
  selector: {matchLabels: {app: {{ name }} } }
  template:
    metadata:
      labels: {app: {{ name }}{% if part == "webhook" %}, service: rss-webhook{% endif %} }
    spec:
      serviceAccountName: {{ name }}
      {% if local.pull_secrets %}
      imagePullSecrets: {{ local.pull_secrets|json }}
      {% endif %}
      containers:
        - name: {{ name }}
          image: {{ image(shuffle_service[part].image)|json }}
          command: [./{{ part }}]
          args: {% if part == "webhook" %}[--ignore-rss=false, --v=4]{% else %}[--v=5]{% endif %}
          ports: [{containerPort: 9876, protocol: TCP}]
          {% if part == "webhook" %}
          readinessProbe: {tcpSocket: {port: 9876}, periodSeconds: 5}
          {% endif %}
          env:
            - {{ from_field("POD_NAME", "metadata.name") }}
            - {{ from_field("POD_NAMESPACE", "metadata.namespace") }}
            - {{ from_field("NODE_NAME", "spec.nodeName") }}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
{% endfor %}
---
apiVersion: v1
kind: Service
metadata: {name: rss-webhook, namespace: {{ ns|json }} }
spec:
  selector: {service: rss-webhook}
  ports: [{port: 443, targetPort: 9876}]

{# Takes name. A role does not claim the namespaces that every cluster has. #}
{% if name != "default" and name != "kube-system" %}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ name|json }}
  labels: {{ namespace_labels|default:omit|json }}
{% endif %}
{% if image_registry_auth %}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ _pull_secrets.0.name|json }}
  namespace: {{ name|json }}
  annotations: {runner.io/shared: "true"}
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: {{ _docker_config|json|json }}
{% endif %}

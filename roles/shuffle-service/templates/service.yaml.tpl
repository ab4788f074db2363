---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ shuffle_service.config_map_name|json }}
  namespace: {{ shuffle_service.namespace|json }}
  annotations:
    runner.io/keep-lines: |
      coordinator.conf: {{ local.controller_settings.coordinator|json }}
      server.conf: {{ local.controller_settings.server|json }}
data: {{ local.files|json }}
---
apiVersion: uniffle.apache.org/v1alpha1
kind: RemoteShuffleService
metadata:
  name: {{ shuffle_service.name|json }}
  namespace: {{ shuffle_service.namespace|json }}
  {% if local.rolls_out %}
  annotations: {runner.io/trigger: spec.shuffleServer.sync}
  {% endif %}
spec:
  configMapName: {{ shuffle_service.config_map_name|json }}
  {% if local.pull_secrets %}
  imagePullSecrets: {{ local.pull_secrets|json }}
  {% endif %}
  coordinator: {{ local.parts.coordinator|json }}
  shuffleServer: {{ local.server_spec|json }}

---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ shuffle_service.config_map_name|json }}
  namespace: {{ shuffle_service.namespace|json }}
  annotations:
    runner.io/keep-lines: |
      coordinator.conf: {{ _rss_controller_settings.coordinator|json }}
      server.conf: {{ _rss_controller_settings.server|json }}
data: {{ _rss_files|json }}
---
apiVersion: uniffle.apache.org/v1alpha1
kind: RemoteShuffleService
metadata:
  name: {{ shuffle_service.name|json }}
  namespace: {{ shuffle_service.namespace|json }}
  {% if _rss_rolls_out %}
  annotations: {runner.io/trigger: spec.shuffleServer.sync}
  {% endif %}
spec:
  configMapName: {{ shuffle_service.config_map_name|json }}
  {% if _rss_pull_secrets %}
  imagePullSecrets: {{ _rss_pull_secrets|json }}
  {% endif %}
  coordinator: {{ _rss_parts.coordinator|json }}
  shuffleServer: {{ _rss_server_spec|json }}

{% macro conf(settings) %}
{% for key, text in settings %}
{{ key }} {{ text }}
{% endfor %}
{% endmacro %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ shuffle_service.config_map_name|json }}, namespace: {{ shuffle_service.namespace|json }} }
data:
  coordinator.conf: {{ conf(shuffle_service.coordinator_conf)|json }}
  server.conf: {{ conf(shuffle_service.server_conf)|json }}
  log4j2.xml: {{ shuffle_service.log4j2|default:templatefile("log4j2.xml.tpl")|json }}
---
apiVersion: uniffle.apache.org/v1alpha1
kind: RemoteShuffleService
metadata: {name: {{ shuffle_service.name|json }}, namespace: {{ shuffle_service.namespace|json }} }
spec:
  configMapName: {{ shuffle_service.config_map_name|json }}
  {% if _rss_pull_secrets %}
  imagePullSecrets: {{ _rss_pull_secrets|json }}
  {% endif %}
  coordinator: {{ _rss_parts.coordinator|json }}
  shuffleServer: {{ _rss_parts.shuffleServer|json }}

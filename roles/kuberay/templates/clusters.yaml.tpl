{% for namespace in local.namespaces %}
{% include "namespace.tpl" with name=namespace %}
{% endfor %}
{% for name, cluster in ray_clusters %}
{% for map_name, data in cluster.config_maps %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ map_name|json }}, namespace: {{ cluster.namespace|json }} }
data: {{ data|json }}
{% endfor %}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: {{ name|json }}
  namespace: {{ cluster.namespace|json }}
  annotations:
    {% for key, text in cluster.annotations %}
    {{ key|json }}: {{ text|json }}
    {% endfor %}
    {% if cluster.head.enableInTreeAutoscaling %}
    {# The autoscaler writes these, inside a list that an apply replaces whole. #}
    runner.io/keep: "spec.workerGroupSpecs[groupName].replicas, spec.workerGroupSpecs[groupName].scaleStrategy"
    {% endif %}
spec: {{ local.cluster_specs[name]|json }}
{% endfor %}

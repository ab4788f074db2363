{% include "access.yaml.tpl" with cluster_roles=["kosmos"] %}
{% if item.value.enable_tree %}
{% include "tree-crds.yaml.tpl" %}
{% endif %}

{% set namespace_labels = local.namespace_labels %}
{% include "namespace.tpl" with name=metallb_namespace %}
{% include "crds.yaml.tpl" %}
{% include "access.yaml.tpl" %}
{% include "workloads.yaml.tpl" %}
{% include "webhook.yaml.tpl" %}

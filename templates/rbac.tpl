{# Each of groups, resources, verbs, names and accounts is a list of words. "core" is the core API group. #}
{% macro rule(groups, resources, verbs, names="") export %}{apiGroups: {{ split(" ", replace(groups, "core", ""))|json }}, resources: {{ split(" ", resources)|json }}, verbs: {{ split(" ", verbs)|json }}{% if names %}, resourceNames: {{ split(" ", names)|json }}{% endif %} }{% endmacro %}

{% macro account(name, namespace, labels="null") export %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ name|json }}, namespace: {{ namespace|json }}, labels: {{ labels }} }
{% endmacro %}

{# Opens a Role or a ClusterRole; its rules follow. #}
{% macro role(kind, name, namespace, labels="null") export %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ kind }}
metadata: {name: {{ name|json }}, {% if kind == "Role" %}namespace: {{ namespace|json }}, {% endif %}labels: {{ labels }} }
rules:
{% endmacro %}

{% macro binding(kind, name, role_name, accounts, namespace, labels="null") export %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ kind }}Binding
metadata: {name: {{ name|json }}, {% if kind == "Role" %}namespace: {{ namespace|json }}, {% endif %}labels: {{ labels }} }
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ kind }}, name: {{ role_name|json }} }
subjects:
{% for one in split(" ", accounts) %}
  - {kind: ServiceAccount, name: {{ one|json }}, namespace: {{ namespace|json }} }
{% endfor %}
{% endmacro %}

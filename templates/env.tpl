{% macro from_field(name, path) export %}{name: {{ name }}, valueFrom: {fieldRef: {fieldPath: {{ path }} } } }{% endmacro %}

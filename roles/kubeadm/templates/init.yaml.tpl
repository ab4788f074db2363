{% for document in local.init_documents %}
---
{{ document|yamlencode }}
{% endfor %}

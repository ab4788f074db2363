{% for document in _init_documents %}
---
{{ document|yamlencode }}
{% endfor %}

{% if defined(registry.server) %}
server = {{ registry.server|json }}
{% elif registry.prefix == "docker.io" %}
server = "https://registry-1.docker.io"
{% elif registry.prefix != "_default" %}
server = {{ format("https://%s", registry.prefix)|json }}
{% endif %}
{% for mirror in registry.mirrors %}

[host.{{ mirror.host|json }}]
  capabilities = {{ flatten([mirror.capabilities])|json }}
  skip_verify = {{ mirror.skip_verify }}
  override_path = {{ mirror.override_path }}
{% if defined(mirror.ca) %}
  ca = {{ mirror.ca|json }}
{% endif %}
{% if defined(mirror.client) %}
  client = {{ mirror.client|json }}
{% endif %}
{% if defined(mirror.header) %}
  [host.{{ mirror.host|json }}.header]
{% for name, text in mirror.header %}
    {{ name|json }} = {{ text|json }}
{% endfor %}
{% endif %}
{% endfor %}

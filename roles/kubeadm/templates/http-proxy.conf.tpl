[Service]
{# systemd would take the % of an escaped password for a specifier. #}
{% for name, text in local.proxy_environment %}
Environment={{ replace(format("%s=%s", name, text), "%", "%%")|json }}
{% endfor %}

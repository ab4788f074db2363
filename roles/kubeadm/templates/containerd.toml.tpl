version = 2

[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = {{ local.pause_image|json }}

[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = {{ kube_cni_bin_dir|json }}

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = true
{% if containerd_registries_mirrors %}

[plugins."io.containerd.grpc.v1.cri".registry]
  config_path = "/etc/containerd/certs.d"
{% endif %}
{% if image_registry_auth %}

{# Static pods cannot use a pull secret. #}
[plugins."io.containerd.grpc.v1.cri".registry.configs.{{ local.registry_host|json }}.auth]
  username = {{ image_registry_auth.username|json }}
  password = {{ image_registry_auth.password|json }}
{% endif %}
{% for registry, login in local.logins %}

[plugins."io.containerd.grpc.v1.cri".registry.configs.{{ registry|json }}.auth]
{% for key, text in login %}
  {{ key }} = {{ text|json }}
{% endfor %}
{% endfor %}
{{ containerd_extra_args }}

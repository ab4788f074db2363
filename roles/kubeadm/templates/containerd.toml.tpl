version = 2

[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = {{ local.pause_image|json }}

[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = {{ kube_cni_bin_dir|json }}

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = true
{% if image_registry_auth %}

{# Static pods cannot use a pull secret. #}
[plugins."io.containerd.grpc.v1.cri".registry.configs.{{ split("/", image_registry).0|json }}.auth]
  username = {{ image_registry_auth.username|json }}
  password = {{ image_registry_auth.password|json }}
{% endif %}
{{ containerd_extra_args }}

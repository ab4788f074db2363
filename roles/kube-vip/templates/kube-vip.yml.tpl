apiVersion: v1
kind: Pod
metadata:
  name: kube-vip
  namespace: kube-system
  {% if kube_vip_metrics_enabled %}
  labels: {k8s-app: kube-vip}
  {% endif %}
spec:
  hostNetwork: true
  hostAliases:
    {# The role knows its own file by this line. #}
    - {ip: 127.0.0.1, hostnames: [kubernetes]}
  containers:
    - name: kube-vip
      image: {{ image(format("%s:%s", kube_vip_image_repo, kube_vip_image_tag))|json }}
      imagePullPolicy: {{ k8s_image_pull_policy }}
      args: [manager]
      env:
        {% for name in keys(local.environment) %}
        - {name: {{ name }}, value: {{ local.environment[name]|json }} }
        {% endfor %}
        {% for entry in values(local.kept_env) %}
        - {{ entry|json }}
        {% endfor %}
      {% if kube_vip_metrics_enabled %}
      ports: [{name: metrics, containerPort: {{ kube_vip_metrics_port }}, protocol: TCP}]
      {% endif %}
      securityContext:
        {% if kube_vip_lb_fwdmethod == "masquerade" %}
        privileged: true
        {% else %}
        capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}
        {% endif %}
      volumeMounts:
        - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf}
  volumes:
    - name: kubeconfig
      {# During kubeadm init, admin.conf has no rights yet. #}
      {% if _kube_vip_founding %}
      hostPath: {path: {{ format("%s/super-admin.conf", kube_config_dir)|json }} }
      {% else %}
      hostPath: {path: {{ format("%s/admin.conf", kube_config_dir)|json }} }
      {% endif %}

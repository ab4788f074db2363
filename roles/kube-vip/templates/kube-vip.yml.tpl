apiVersion: v1
kind: Pod
metadata:
  name: kube-vip
  namespace: kube-system
spec:
  hostNetwork: true
  hostAliases:
    - {ip: 127.0.0.1, hostnames: [kubernetes]}
  containers:
    - name: kube-vip
      image: {{ image(format("%s:%s", kube_vip_image_repo, kube_vip_image_tag))|json }}
      imagePullPolicy: IfNotPresent
      args: [manager]
      env:
        {% for name, setting in _kube_vip_environment %}
        - {name: {{ name }}, value: {{ tostring(setting)|json }} }
        {% endfor %}
      securityContext:
        capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}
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

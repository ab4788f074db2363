apiVersion: v1
kind: Pod
metadata:
  name: nginx-proxy
  namespace: kube-system
  labels: {k8s-app: kube-nginx}
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  containers:
    - name: nginx-proxy
      image: {{ image(format("%s:%s", nginx_image_repo, nginx_image_tag))|json }}
      imagePullPolicy: IfNotPresent
      env: [{name: CONFIG, value: /etc/balancer/nginx.conf}]
      command:
        - sh
        - -c
        - |
          # nginx takes a new list of API servers on SIGHUP, and lets the connections that it has go on.
          seen=`cat "$CONFIG"`
          while sleep 2 && [ -e /proc/$$$$ ]; do
            now=`cat "$CONFIG"`
            [ "$now" = "$seen" ] || kill -s HUP $$$$
            seen=$now
          done &
          exec nginx -c "$CONFIG" -g 'daemon off;'
      resources:
        requests: {cpu: 25m, memory: 32M}
      volumeMounts:
        - {name: config, mountPath: /etc/balancer, readOnly: true}
  volumes:
    - name: config
      hostPath: {path: {{ dirname(local.balancer_config)|json }}, type: Directory}

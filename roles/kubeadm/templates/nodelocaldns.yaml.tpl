apiVersion: v1
kind: ConfigMap
metadata: {name: nodelocaldns, namespace: kube-system}
data:
  Corefile: {{ _corefile|json }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodelocaldns
  namespace: kube-system
  labels: {k8s-app: node-local-dns, app.kubernetes.io/managed-by: runner}
spec:
  selector:
    matchLabels: {k8s-app: node-local-dns}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 20%}
  template:
    metadata:
      labels: {k8s-app: node-local-dns}
      annotations: {runner.io/config: {{ sha256(_corefile)|json }}}
    spec:
      hostNetwork: true
      dnsPolicy: Default
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      imagePullSecrets: {{ _pull_secrets|json }}
      containers:
        - name: node-cache
          image: {{ image(format("%s:%s", nodelocaldns_image_repo, nodelocaldns_image_tag))|json }}
          args: [-localip, {{ nodelocaldns_ip|json }}, -conf, /etc/coredns/Corefile, -upstreamsvc, kube-dns]
          securityContext:
            capabilities: {add: [NET_ADMIN]}
          resources:
            requests: {cpu: 100m, memory: 70Mi}
            limits: {memory: 200Mi}
          livenessProbe: &health
            httpGet: {host: {{ nodelocaldns_ip|json }}, port: {{ nodelocaldns_health_port }}, path: /health}
            timeoutSeconds: 5
            failureThreshold: 10
          readinessProbe: *health
          volumeMounts:
            - {name: config, mountPath: /etc/coredns}
            - {name: xtables-lock, mountPath: /run/xtables.lock}
      volumes:
        - name: config
          configMap: {name: nodelocaldns}
        - name: xtables-lock
          hostPath: {path: /run/xtables.lock, type: FileOrCreate}

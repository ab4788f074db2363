{% import "env.tpl" from_field %}
{# What both workloads start with, down to their container's arguments and probes. #}
{% macro workload(kind, part, repo, selector, tolerations, probe_host) %}
---
apiVersion: apps/v1
kind: {{ kind }}
metadata:
  name: {{ part }}
  namespace: {{ metallb_namespace|json }}
  labels: {app: metallb, component: {{ part }} }
spec:
  {% if kind == "Deployment" %}
  revisionHistoryLimit: 3
  {% endif %}
  selector:
    matchLabels: {app: metallb, component: {{ part }} }
  template:
    metadata:
      labels: {app: metallb, component: {{ part }} }
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "{{ metallb_port }}"}
    spec:
      serviceAccountName: {{ part }}
      imagePullSecrets: {{ _pull_secrets|json }}
      nodeSelector: {{ merge(selector, metallb_config[part].nodeselector)|json }}
      {% if tolerations or metallb_config[part].tolerations %}
      tolerations: {{ union(tolerations, metallb_config[part].tolerations)|json }}
      {% endif %}
      containers:
        - name: {{ part }}
          image: {{ image(format("%s:%s", repo, _metallb_tag))|json }}
          args:
            - --port={{ metallb_port }}
            - --log-level={{ metallb_log_level }}
            {% if metallb_loadbalancer_class %}
            - {{ format("--lb-class=%s", metallb_loadbalancer_class)|json }}
            {% endif %}
          {% for probe in [["livenessProbe", "/healthz"], ["readinessProbe", "/readyz"]] %}
          {{ probe.0 }}:
            httpGet: {host: {{ probe_host }}, path: {{ probe.1 }}, port: 17472}
            initialDelaySeconds: 10
            periodSeconds: 10
            timeoutSeconds: 1
            successThreshold: 1
            failureThreshold: 3
          {% endfor %}
{% endmacro %}
{{ workload("Deployment", "controller", metallb_controller_image_repo, metallb_controller_nodeselector, metallb_controller_tolerations, "null") }}
          env:
            - {{ from_field("METALLB_POD_NAME", "metadata.name") }}
            - {name: METALLB_ML_SECRET_NAME, value: memberlist}
            - {name: METALLB_DEPLOYMENT, value: controller}
          ports:
            - {name: metricshttps, containerPort: {{ metallb_port }} }
            - {name: webhook-server, containerPort: 9443, protocol: TCP}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [all]} }
          volumeMounts:
            - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      securityContext: {runAsNonRoot: true, runAsUser: 65534, fsGroup: 65534}
      terminationGracePeriodSeconds: 0
      volumes:
        - {name: cert, secret: {secretName: metallb-webhook-cert, defaultMode: 420} }
{% if metallb_speaker_enabled %}
{{ workload("DaemonSet", "speaker", metallb_speaker_image_repo, metallb_speaker_nodeselector, metallb_speaker_tolerations, "127.0.0.1") }}
          env:
            - {{ from_field("METALLB_NODE_NAME", "spec.nodeName") }}
            - {{ from_field("METALLB_POD_NAME", "metadata.name") }}
            - {{ from_field("METALLB_HOST", "status.hostIP") }}
            - {{ from_field("METALLB_ML_BIND_ADDR", "status.podIP") }}
            - {name: METALLB_ML_LABELS, value: "app=metallb,component=speaker"}
            - {name: METALLB_ML_SECRET_KEY_PATH, value: /etc/ml_secret_key}
            {% if metallb_memberlist_port != 7946 %}
            - {name: METALLB_ML_BIND_PORT, value: "{{ metallb_memberlist_port }}"}
            {% endif %}
          ports:
            - {name: metricshttps, containerPort: {{ metallb_port }} }
            - {name: memberlist-tcp, containerPort: {{ metallb_memberlist_port }} }
            - {name: memberlist-udp, containerPort: {{ metallb_memberlist_port }}, protocol: UDP}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL], add: [NET_RAW]} }
          volumeMounts:
            - {name: memberlist, mountPath: /etc/ml_secret_key, readOnly: true}
            - {name: metallb-excludel2, mountPath: /etc/metallb, readOnly: true}
            - {name: memberlist-config, mountPath: /etc/metallb/memberlist, readOnly: true}
      hostNetwork: true
      terminationGracePeriodSeconds: 2
      volumes:
        - {name: memberlist, secret: {secretName: memberlist, defaultMode: 420} }
        - {name: metallb-excludel2, configMap: {name: metallb-excludel2, defaultMode: 256} }
        - {name: memberlist-config, configMap: {name: metallb-memberlist-config, optional: true} }
{% endif %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: metallb-excludel2, namespace: {{ metallb_namespace|json }} }
data:
  excludel2.yaml: |
    announcedInterfacesToExclude: {{ ["^docker.*", "^cbr.*", "^dummy.*", "^virbr.*", "^lxcbr.*", "^veth.*", "^lo$", "^cali.*", "^tunl.*",
      "^flannel.*", "^kube-ipvs.*", "^cni.*", "^nodelocaldns.*", "^lxc.*"]|to_json }}

{% import "env.tpl" from_field %}
{# A workload and its pod, without the containers and volumes. #}
{% macro workload(kind, part) %}
{% set settings = local.workloads[part] %}
---
apiVersion: apps/v1
kind: {{ kind }}
metadata:
  name: {{ part }}
  namespace: {{ metallb_namespace|json }}
  labels: {app: metallb, component: {{ part }} }
spec:
  {% if kind == "Deployment" %}
  replicas: {{ settings.replicas|json }}
  revisionHistoryLimit: 3
  {% endif %}
  selector:
    matchLabels: {app: metallb, component: {{ part }} }
  template:
    metadata:
      labels:
        app: metallb
        component: {{ part }}
        {% for name, text in settings.labels %}
        {{ name|json }}: {{ text|json }}
        {% endfor %}
      annotations: {{ merge(local.scrape_annotations, settings.podAnnotations)|json }}
    spec:
      serviceAccountName: {{ part }}
      imagePullSecrets: {{ _pull_secrets|json }}
      nodeSelector: {{ settings.nodeselector|json }}
      {% for field in ["tolerations", "affinity", "topologySpreadConstraints", "priorityClassName", "runtimeClassName"] %}
      {% if settings[field] %}
      {{ field }}: {{ settings[field]|json }}
      {% endif %}
      {% endfor %}
{% endmacro %}
{% macro probe(path, host="null") %}{httpGet: {host: {{ host }}, path: {{ path }}, port: 17472}, initialDelaySeconds: 10,
            periodSeconds: 10, timeoutSeconds: 1, successThreshold: 1, failureThreshold: 3}{% endmacro %}
{{ workload("Deployment", "controller") }}
      securityContext: {runAsNonRoot: true, runAsUser: 65534, fsGroup: 65534}
      terminationGracePeriodSeconds: 0
      containers:
        - name: controller
          image: {{ image(format("%s:%s", metallb_controller_image_repo, local.tag))|json }}
          args: {{ local.args|json }}
          env:
            - {{ from_field("METALLB_POD_NAME", "metadata.name") }}
            - {name: METALLB_ML_SECRET_NAME, value: memberlist}
            - {name: METALLB_DEPLOYMENT, value: controller}
          ports:
            - {name: metricshttps, containerPort: {{ metallb_port }} }
            - {name: webhook-server, containerPort: 9443, protocol: TCP}
          livenessProbe: {{ probe("/healthz") }}
          readinessProbe: {{ probe("/readyz") }}
          resources: {{ metallb_config.controller.resources|json }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [all]} }
          volumeMounts:
            - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      volumes:
        - {name: cert, secret: {secretName: metallb-webhook-cert, defaultMode: 420} }
{% if metallb_speaker_enabled %}
{{ workload("DaemonSet", "speaker") }}
      hostNetwork: true
      terminationGracePeriodSeconds: 2
      containers:
        - name: speaker
          image: {{ image(format("%s:%s", metallb_speaker_image_repo, local.tag))|json }}
          args: {{ local.speaker_args|json }}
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
          livenessProbe: {{ probe("/healthz", "127.0.0.1") }}
          readinessProbe: {{ probe("/readyz", "127.0.0.1") }}
          resources: {{ metallb_config.speaker.resources|json }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL], add: [NET_RAW]} }
          volumeMounts:
            - {name: memberlist, mountPath: /etc/ml_secret_key, readOnly: true}
            - {name: metallb-excludel2, mountPath: /etc/metallb, readOnly: true}
            - {name: memberlist-config, mountPath: /etc/metallb/memberlist, readOnly: true}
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

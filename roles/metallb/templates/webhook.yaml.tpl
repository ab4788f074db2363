{# The controller fills this Secret and the webhooks' caBundle, so neither is set here. #}
---
apiVersion: v1
kind: Secret
metadata: {name: metallb-webhook-cert, namespace: {{ metallb_namespace|json }} }
---
apiVersion: v1
kind: Service
metadata: {name: metallb-webhook-service, namespace: {{ metallb_namespace|json }} }
spec:
  selector: {component: controller}
  ports: [{port: 443, targetPort: 9443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: metallb-webhook-configuration}
webhooks:
{% macro webhook(name, kind, resource, version="v1beta1", besides_create="UPDATE") %}
  - name: {{ name }}validationwebhook.metallb.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ metallb_webhook_failure_policy }}
    clientConfig:
      service: {name: metallb-webhook-service, namespace: {{ metallb_namespace|json }}, path: /validate-metallb-io-{{ version }}-{{ kind }} }
    rules:
      - {apiGroups: [metallb.io], apiVersions: [{{ version }}], operations: [CREATE, {{ besides_create }}], resources: [{{ resource }}]}
{% endmacro %}
{{ webhook("bgppeers", "bgppeer", "bgppeers", "v1beta2") }}
{{ webhook("bfdprofile", "bfdprofile", "bfdprofiles", "v1beta1", "DELETE") }}
{{ webhook("bgpadvertisement", "bgpadvertisement", "bgpadvertisements") }}
{{ webhook("community", "community", "communities") }}
{{ webhook("ipaddresspool", "ipaddresspool", "ipaddresspools") }}
{{ webhook("l2advertisement", "l2advertisement", "l2advertisements") }}

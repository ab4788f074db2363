# The first rule that matches counts.
# What the cluster does by itself all day.
- {level: None, nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", /version]}
- {level: None, resources: [{group: "", resources: [events]}, {group: events.k8s.io}]}
- {level: None, userGroups: ["system:nodes"], verbs: [get], resources: [{group: "", resources: [nodes, nodes/status]}]}
- level: None
  users: ["system:kube-proxy", "system:serviceaccount:kube-system:kube-proxy"]
  verbs: [watch]
  resources: [{group: "", resources: [services, endpoints]}, {group: discovery.k8s.io}]
- {level: None, users: ["system:apiserver"], verbs: [get], resources: [{group: "", resources: [namespaces]}]}
- {level: None, users: ["system:kube-controller-manager"], verbs: [get, list], resources: [{group: metrics.k8s.io}]}
# Who touched a credential, but never the credential.
- level: Metadata
  omitStages: [RequestReceived]
  resources:
    - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
    - {group: authentication.k8s.io, resources: [tokenreviews]}
# Kubernetes' own kinds: reads without their answers, and writes in full.
- level: Request
  omitStages: [RequestReceived]
  verbs: [get, list, watch]
  resources: &own [
    {group: ""}, {group: apps}, {group: autoscaling}, {group: batch}, {group: policy}, {group: admissionregistration.k8s.io},
    {group: apiextensions.k8s.io}, {group: apiregistration.k8s.io}, {group: authentication.k8s.io}, {group: authorization.k8s.io},
    {group: certificates.k8s.io}, {group: metrics.k8s.io}, {group: networking.k8s.io}, {group: rbac.authorization.k8s.io},
    {group: storage.k8s.io}]
- {level: RequestResponse, omitStages: [RequestReceived], resources: *own}
- {level: Metadata, omitStages: [RequestReceived]}

{# The fields of Kosmos v0.5.5. Kubernetes' own types and status are left open. #}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: podconvertpolicies.kosmos.io}
spec:
  group: kosmos.io
  scope: Namespaced
  names: {kind: PodConvertPolicy, listKind: PodConvertPolicyList, plural: podconvertpolicies, shortNames: [pcp], singular: podconvertpolicy}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [labelSelector]
              properties:
                converters:
                  type: object
                  properties:
                    affinityConverter:
                      type: object
                      required: [convertType]
                      properties:
                        affinity: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        convertType: {type: string, enum: [add, remove, replace]}
                    hostAliasesConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        hostAliases: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    nodeNameConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        nodeName: {type: string}
                    nodeSelectorConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        nodeSelector: {type: object, additionalProperties: {type: string}}
                    schedulerNameConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        schedulerName: {type: string}
                    tolerationConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        tolerations: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    topologySpreadConstraintsConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        topologySpreadConstraints: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                labelSelector: &labelSelector
                  type: object
                  properties:
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values: {type: array, items: {type: string}}
                    matchLabels: {type: object, additionalProperties: {type: string}}
                leafNodeSelector: *labelSelector
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterpodconvertpolicies.kosmos.io}
spec:
  group: kosmos.io
  scope: Cluster
  names: {kind: ClusterPodConvertPolicy, listKind: ClusterPodConvertPolicyList, plural: clusterpodconvertpolicies, singular: clusterpodconvertpolicy}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [labelSelector]
              properties:
                converters:
                  type: object
                  properties:
                    affinityConverter:
                      type: object
                      required: [convertType]
                      properties:
                        affinity: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        convertType: {type: string, enum: [add, remove, replace]}
                    hostAliasesConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        hostAliases: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    nodeNameConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        nodeName: {type: string}
                    nodeSelectorConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        nodeSelector: {type: object, additionalProperties: {type: string}}
                    schedulerNameConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        schedulerName: {type: string}
                    tolerationConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        tolerations: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    topologySpreadConstraintsConverter:
                      type: object
                      required: [convertType]
                      properties:
                        convertType: {type: string, enum: [add, remove, replace]}
                        topologySpreadConstraints: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                labelSelector: &labelSelector
                  type: object
                  properties:
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values: {type: array, items: {type: string}}
                    matchLabels: {type: object, additionalProperties: {type: string}}
                leafNodeSelector: *labelSelector
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: serviceexports.multicluster.x-k8s.io}
spec:
  group: multicluster.x-k8s.io
  scope: Namespaced
  names: {plural: serviceexports, singular: serviceexport, kind: ServiceExport, shortNames: [svcex]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: serviceimports.multicluster.x-k8s.io}
spec:
  group: multicluster.x-k8s.io
  scope: Namespaced
  names: {plural: serviceimports, singular: serviceimport, kind: ServiceImport, shortNames: [svcim]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Type, type: string, jsonPath: .spec.type}
        - {name: IP, type: string, jsonPath: .spec.ips}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [ports, type]
              properties:
                ips: {type: array, items: {type: string}}
                ports:
                  type: array
                  items:
                    type: object
                    required: [port]
                    properties:
                      appProtocol: {type: string}
                      name: {type: string}
                      port: {type: integer, format: int32}
                      protocol: {type: string}
                sessionAffinity: {type: string}
                sessionAffinityConfig:
                  type: object
                  properties:
                    clientIP:
                      type: object
                      properties:
                        timeoutSeconds: {type: integer, format: int32}
                type: {type: string, enum: [ClusterSetIP, Headless]}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

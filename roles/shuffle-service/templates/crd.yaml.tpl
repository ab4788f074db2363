{# The fields of Apache Uniffle v0.10.0. Kubernetes' own types and status are left open. #}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: remoteshuffleservices.uniffle.apache.org}
spec:
  group: uniffle.apache.org
  scope: Namespaced
  names: {kind: RemoteShuffleService, listKind: RemoteShuffleServiceList, plural: remoteshuffleservices, shortNames: [rss], singular: remoteshuffleservice}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: UpgradeStrategyType, type: string, jsonPath: .spec.shuffleServer.upgradeStrategy.type}
        - {name: Phase, type: string, jsonPath: .status.phase}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [configMapName, coordinator, shuffleServer]
              properties:
                configMapName: {type: string}
                coordinator:
                  type: object
                  required: [configDir, image, xmxSize]
                  properties:
                    affinity: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    annotations: {type: object, additionalProperties: {type: string}}
                    args: {type: array, items: {type: string}}
                    autoscaler: &autoscaler
                      type: object
                      required: [enable]
                      properties:
                        enable: {type: boolean}
                        hpaSpec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    command: {type: array, items: {type: string}}
                    configDir: {type: string}
                    count: {type: integer, format: int32, default: 2}
                    env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    excludeNodesFilePath: {type: string, default: /config/exclude_nodes}
                    headlessServiceAnnotations: {type: array, items: {type: object, additionalProperties: {type: string}}}
                    hostNetwork: {type: boolean, default: true}
                    hostPathMounts: {type: object, additionalProperties: {type: string}}
                    httpNodePort: {type: array, items: {type: integer, format: int32}}
                    httpPort: {type: integer, format: int32, default: 19996}
                    image: {type: string}
                    initContainerImage: {type: string}
                    labels: {type: object, additionalProperties: {type: string}}
                    logHostPath: {type: string}
                    nodePortServiceAnnotations: {type: array, items: {type: object, additionalProperties: {type: string}}}
                    nodeSelector: {type: object, additionalProperties: {type: string}}
                    parameters: {type: object, additionalProperties: {type: string}}
                    ports: &ports
                      type: array
                      items:
                        type: object
                        required: [containerPort]
                        properties:
                          containerPort: {type: integer, format: int32}
                          hostIP: {type: string}
                          hostPort: {type: integer, format: int32}
                          name: {type: string}
                          protocol: {type: string, default: TCP}
                    replicas: {type: integer, format: int32, default: 1}
                    resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    rpcNodePort: {type: array, items: {type: integer, format: int32}}
                    rpcPort: {type: integer, format: int32, default: 19997}
                    runtimeClassName: {type: string}
                    securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    sidecarContainers: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    sync: {type: boolean, default: true}
                    tolerations: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    volumes: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    xmxSize: {type: string}
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                shuffleServer:
                  type: object
                  required: [configDir, image, upgradeStrategy, xmxSize]
                  properties:
                    affinity: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    annotations: {type: object, additionalProperties: {type: string}}
                    args: {type: array, items: {type: string}}
                    autoscaler: *autoscaler
                    command: {type: array, items: {type: string}}
                    configDir: {type: string}
                    env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    hostNetwork: {type: boolean, default: true}
                    hostPathMounts: {type: object, additionalProperties: {type: string}}
                    httpNodePort: {type: integer, format: int32}
                    httpPort: {type: integer, format: int32, default: 19996}
                    image: {type: string}
                    initContainerImage: {type: string}
                    labels: {type: object, additionalProperties: {type: string}}
                    logHostPath: {type: string}
                    nodeSelector: {type: object, additionalProperties: {type: string}}
                    parameters: {type: object, additionalProperties: {type: string}}
                    podManagementPolicy: {type: string}
                    ports: *ports
                    replicas: {type: integer, format: int32, default: 1}
                    resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    rpcNodePort: {type: integer, format: int32}
                    rpcPort: {type: integer, format: int32, default: 19997}
                    runtimeClassName: {type: string}
                    securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    sidecarContainers: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    sync: {type: boolean, default: false}
                    tolerations: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    upgradeStrategy:
                      type: object
                      required: [type]
                      properties:
                        partition: {type: integer, format: int32}
                        specificNames: {type: array, items: {type: string}}
                        type: {type: string}
                    volumeClaimTemplates: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    volumes: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    xmxSize: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

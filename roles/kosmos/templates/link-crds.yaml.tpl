{# The fields of Kosmos v0.5.5. Kubernetes' own types and status are left open. #}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusters.kosmos.io}
spec:
  group: kosmos.io
  scope: Cluster
  names: {kind: Cluster, listKind: ClusterList, plural: clusters, singular: cluster}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: NETWORK_TYPE, type: string, jsonPath: .spec.clusterLinkOptions.networkType}
        - {name: IP_FAMILY, type: string, jsonPath: .spec.clusterLinkOptions.ipFamily}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                clusterLinkOptions:
                  type: object
                  properties:
                    autodetectionMethod: {type: string}
                    bridgeCIDRs:
                      type: object
                      default:
                        ip: 220.0.0.0/8
                        ip6: 9470::/16
                      required: [ip, ip6]
                      properties:
                        ip: {type: string}
                        ip6: {type: string}
                    cni: {type: string, default: calico}
                    defaultNICName: {type: string, default: '*'}
                    enable: {type: boolean, default: true}
                    globalCIDRsMap: {type: object, additionalProperties: {type: string}}
                    ipFamily: {type: string, default: all}
                    localCIDRs:
                      type: object
                      default:
                        ip: 210.0.0.0/8
                        ip6: 9480::/16
                      required: [ip, ip6]
                      properties:
                        ip: {type: string}
                        ip6: {type: string}
                    networkType: {type: string, default: p2p, enum: [p2p, gateway]}
                    nicNodeNames:
                      type: array
                      items:
                        type: object
                        required: [interfaceName, nodeName]
                        properties:
                          interfaceName: {type: string}
                          nodeName: {type: array, items: {type: string}}
                    useIPPool: {type: boolean, default: false}
                clusterTreeOptions:
                  type: object
                  properties:
                    enable: {type: boolean, default: true}
                    leafModels:
                      type: array
                      items:
                        type: object
                        properties:
                          labels: {type: object, additionalProperties: {type: string}}
                          leafNodeName: {type: string}
                          nodeSelector:
                            type: object
                            properties:
                              labelSelector:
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
                              nodeName: {type: string}
                          taints:
                            type: array
                            items:
                              type: object
                              required: [effect, key]
                              properties:
                                effect: {type: string}
                                key: {type: string}
                                timeAdded: {type: string, format: date-time}
                                value: {type: string}
                imageRepository: {type: string}
                kubeconfig: {type: string, format: byte}
                namespace: {type: string, default: kosmos-system}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusternodes.kosmos.io}
spec:
  group: kosmos.io
  scope: Cluster
  names: {kind: ClusterNode, listKind: ClusterNodeList, plural: clusternodes, singular: clusternode}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: ROLES, type: string, jsonPath: .spec.roles}
        - {name: INTERFACE, type: string, jsonPath: .spec.interfaceName}
        - {name: IP, type: string, jsonPath: .spec.ip}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                clusterName: {type: string}
                interfaceName: {type: string}
                ip: {type: string}
                ip6: {type: string}
                nodeName: {type: string}
                podCIDRs: {type: array, items: {type: string}}
                roles: {type: array, items: {type: string}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodeconfigs.kosmos.io}
spec:
  group: kosmos.io
  scope: Cluster
  names: {kind: NodeConfig, listKind: NodeConfigList, plural: nodeconfigs, singular: nodeconfig}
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
              properties:
                arps: &arps
                  type: array
                  items:
                    type: object
                    required: [dev, ip, mac]
                    properties:
                      dev: {type: string}
                      ip: {type: string}
                      mac: {type: string}
                devices:
                  type: array
                  items:
                    type: object
                    required: [addr, bindDev, id, mac, name, port, type]
                    properties:
                      addr: {type: string}
                      bindDev: {type: string}
                      id: {type: integer, format: int32}
                      mac: {type: string}
                      name: {type: string}
                      port: {type: integer, format: int32}
                      type: {type: string}
                fdbs: *arps
                iptables:
                  type: array
                  items:
                    type: object
                    required: [chain, rule, table]
                    properties:
                      chain: {type: string}
                      rule: {type: string}
                      table: {type: string}
                routes:
                  type: array
                  items:
                    type: object
                    required: [cidr, dev, gw]
                    properties:
                      cidr: {type: string}
                      dev: {type: string}
                      gw: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

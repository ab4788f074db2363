{# The fields of MetalLB v0.16.1. Kubernetes' own types and status are left open. #}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bfdprofiles.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: BFDProfile, listKind: BFDProfileList, plural: bfdprofiles, singular: bfdprofile}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Passive Mode, type: boolean, jsonPath: .spec.passiveMode}
        - {name: Transmit Interval, type: integer, jsonPath: .spec.transmitInterval}
        - {name: Receive Interval, type: integer, jsonPath: .spec.receiveInterval}
        - {name: Multiplier, type: integer, jsonPath: .spec.detectMultiplier}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                detectMultiplier: {type: integer, format: int32, minimum: 2, maximum: 255}
                echoInterval: {type: integer, format: int32, minimum: 10, maximum: 60000}
                echoMode: {type: boolean}
                minimumTtl: {type: integer, format: int32, minimum: 1, maximum: 254}
                passiveMode: {type: boolean}
                receiveInterval: {type: integer, format: int32, minimum: 10, maximum: 60000}
                transmitInterval: {type: integer, format: int32, minimum: 10, maximum: 60000}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bgpadvertisements.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: BGPAdvertisement, listKind: BGPAdvertisementList, plural: bgpadvertisements, singular: bgpadvertisement}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: IPAddressPools, type: string, jsonPath: .spec.ipAddressPools}
        - {name: IPAddressPool Selectors, type: string, jsonPath: .spec.ipAddressPoolSelectors}
        - {name: Peers, type: string, jsonPath: .spec.peers}
        - {name: Node Selectors, type: string, jsonPath: .spec.nodeSelectors, priority: 10}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                aggregationLength: {type: integer, format: int32, default: 32, minimum: 1}
                aggregationLengthV6: {type: integer, format: int32, default: 128}
                communities: {type: array, items: {type: string}}
                ipAddressPoolSelectors: &ipAddressPoolSelectors
                  type: array
                  items:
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
                ipAddressPools: {type: array, items: {type: string}}
                localPref: {type: integer, format: int32}
                nodeSelectors: *ipAddressPoolSelectors
                peers: {type: array, items: {type: string}}
                serviceSelectors: *ipAddressPoolSelectors
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bgppeers.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: BGPPeer, listKind: BGPPeerList, plural: bgppeers, singular: bgppeer}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1beta1, v1beta2]
      clientConfig:
        service: {name: metallb-webhook-service, namespace: {{ metallb_namespace|json }} , path: /convert}
  versions:
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      subresources: {status: {}}
      additionalPrinterColumns: &columns
        - {name: Address, type: string, jsonPath: .spec.peerAddress}
        - {name: ASN, type: string, jsonPath: .spec.peerASN}
        - {name: BFD Profile, type: string, jsonPath: .spec.bfdProfile}
        - {name: Multi Hops, type: string, jsonPath: .spec.ebgpMultiHop}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [myASN, peerASN, peerAddress]
              properties:
                bfdProfile: {type: string}
                ebgpMultiHop: {type: boolean}
                holdTime: {type: string}
                keepaliveTime: {type: string}
                myASN: {type: integer, format: int64, minimum: 0, maximum: 4294967295}
                nodeSelectors:
                  type: array
                  items:
                    type: object
                    properties:
                      matchExpressions:
                        type: array
                        items:
                          type: object
                          required: [key, operator, values]
                          properties:
                            key: {type: string}
                            operator: {type: string}
                            values: {type: array, items: {type: string}}
                      matchLabels: {type: object, additionalProperties: {type: string}}
                password: {type: string}
                peerASN: {type: integer, format: int64, minimum: 0, maximum: 4294967295}
                peerAddress: {type: string}
                peerPort: {type: integer, minimum: 0, maximum: 16384}
                routerID: {type: string}
                sourceAddress: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: *columns
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [myASN]
              properties:
                bfdProfile: {type: string}
                connectTime: {type: string}
                disableMP: {type: boolean, default: false}
                dualStackAddressFamily: {type: boolean, default: false}
                dynamicASN: {type: string, enum: [internal, external]}
                ebgpMultiHop: {type: boolean}
                enableGracefulRestart: {type: boolean}
                holdTime: {type: string}
                interface: {type: string}
                keepaliveTime: {type: string}
                localASN: {type: integer, format: int64, minimum: 1, maximum: 4294967295}
                myASN: {type: integer, format: int64, minimum: 0, maximum: 4294967295}
                nodeSelectors:
                  type: array
                  items:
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
                password: {type: string}
                passwordSecret:
                  type: object
                  properties:
                    name: {type: string}
                    namespace: {type: string}
                peerASN: {type: integer, format: int64, minimum: 0, maximum: 4294967295}
                peerAddress: {type: string}
                peerPort: {type: integer, default: 179, minimum: 1, maximum: 16384}
                routerID: {type: string}
                sourceAddress: {type: string}
                vrf: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: communities.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: Community, listKind: CommunityList, plural: communities, singular: community}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                communities:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      value: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: configurationstates.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: ConfigurationState, listKind: ConfigurationStateList, plural: configurationstates, singular: configurationstate}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Result, type: string, jsonPath: .status.result}
        - {name: ErrorSummary, type: string, jsonPath: .status.errorSummary}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ipaddresspools.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: IPAddressPool, listKind: IPAddressPoolList, plural: ipaddresspools, singular: ipaddresspool}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Auto Assign, type: boolean, jsonPath: .spec.autoAssign}
        - {name: Avoid Buggy IPs, type: boolean, jsonPath: .spec.avoidBuggyIPs}
        - {name: Addresses, type: string, jsonPath: .spec.addresses}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [addresses]
              properties:
                addresses: {type: array, items: {type: string}}
                autoAssign: {type: boolean, default: true}
                avoidBuggyIPs: {type: boolean, default: false}
                serviceAllocation:
                  type: object
                  properties:
                    namespaceSelectors: &namespaceSelectors
                      type: array
                      items:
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
                    namespaces: {type: array, items: {type: string}}
                    priority: {type: integer}
                    serviceSelectors: *namespaceSelectors
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: l2advertisements.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: L2Advertisement, listKind: L2AdvertisementList, plural: l2advertisements, singular: l2advertisement}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: IPAddressPools, type: string, jsonPath: .spec.ipAddressPools}
        - {name: IPAddressPool Selectors, type: string, jsonPath: .spec.ipAddressPoolSelectors}
        - {name: Interfaces, type: string, jsonPath: .spec.interfaces}
        - {name: Node Selectors, type: string, jsonPath: .spec.nodeSelectors, priority: 10}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                interfaces: {type: array, items: {type: string}}
                ipAddressPoolSelectors: &ipAddressPoolSelectors
                  type: array
                  items:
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
                ipAddressPools: {type: array, items: {type: string}}
                nodeSelectors: *ipAddressPoolSelectors
                serviceSelectors: *ipAddressPoolSelectors
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicebgpstatuses.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: ServiceBGPStatus, listKind: ServiceBGPStatusList, plural: servicebgpstatuses, singular: servicebgpstatus}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Node, type: string, jsonPath: .status.node}
        - {name: Service Name, type: string, jsonPath: .status.serviceName}
        - {name: Service Namespace, type: string, jsonPath: .status.serviceNamespace}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicel2statuses.metallb.io}
spec:
  group: metallb.io
  scope: Namespaced
  names: {kind: ServiceL2Status, listKind: ServiceL2StatusList, plural: servicel2statuses, singular: servicel2status}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Allocated Node, type: string, jsonPath: .status.node}
        - {name: Service Name, type: string, jsonPath: .status.serviceName}
        - {name: Service Namespace, type: string, jsonPath: .status.serviceNamespace}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

{# The fields of KubeRay v1.5.0, and the one that v1.5.1 adds. Kubernetes' own types and status are left open. #}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rayclusters.ray.io}
spec:
  group: ray.io
  scope: Namespaced
  names: {categories: [all], kind: RayCluster, listKind: RayClusterList, plural: rayclusters, singular: raycluster}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: &columns
        - {name: desired workers, type: integer, jsonPath: .status.desiredWorkerReplicas}
        - {name: available workers, type: integer, jsonPath: .status.availableWorkerReplicas}
        - {name: cpus, type: string, jsonPath: .status.desiredCPU}
        - {name: memory, type: string, jsonPath: .status.desiredMemory}
        - {name: gpus, type: string, jsonPath: .status.desiredGPU}
        - {name: tpus, type: string, jsonPath: .status.desiredTPU, priority: 1}
        - {name: status, type: string, jsonPath: .status.state}
        - {name: age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: head pod IP, type: string, jsonPath: .status.head.podIP, priority: 1}
        - {name: head service IP, type: string, jsonPath: .status.head.serviceIP, priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [headGroupSpec]
              properties:
                {% if local.has_auth %}
                authOptions: {type: object, properties: {mode: {type: string, enum: [disabled, token]} } }
                {% endif %}
                autoscalerOptions:
                  type: object
                  properties:
                    env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    envFrom: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    idleTimeoutSeconds: {type: integer, format: int32}
                    image: {type: string}
                    imagePullPolicy: {type: string}
                    resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    upscalingMode: {type: string, enum: [Default, Aggressive, Conservative]}
                    version: {type: string, enum: [v1, v2]}
                    volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                enableInTreeAutoscaling: {type: boolean}
                gcsFaultToleranceOptions:
                  type: object
                  required: [redisAddress]
                  properties:
                    externalStorageNamespace: {type: string}
                    redisAddress: {type: string}
                    redisPassword: &redisPassword
                      type: object
                      properties:
                        value: {type: string}
                        valueFrom:
                          type: object
                          properties:
                            configMapKeyRef: &configMapKeyRef
                              type: object
                              required: [key]
                              properties:
                                key: {type: string}
                                name: {type: string, default: ''}
                                optional: {type: boolean}
                            fieldRef:
                              type: object
                              required: [fieldPath]
                              properties:
                                apiVersion: {type: string}
                                fieldPath: {type: string}
                            fileKeyRef:
                              type: object
                              required: [key, path, volumeName]
                              properties:
                                key: {type: string}
                                optional: {type: boolean, default: false}
                                path: {type: string}
                                volumeName: {type: string}
                            resourceFieldRef:
                              type: object
                              required: [resource]
                              properties:
                                containerName: {type: string}
                                divisor: {x-kubernetes-int-or-string: true}
                                resource: {type: string}
                            secretKeyRef: *configMapKeyRef
                    redisUsername: *redisPassword
                headGroupSpec:
                  type: object
                  required: [template]
                  properties:
                    enableIngress: {type: boolean}
                    headService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    labels: {type: object, additionalProperties: {type: string}}
                    rayStartParams: {type: object, additionalProperties: {type: string}}
                    resources: {type: object, additionalProperties: {type: string}}
                    serviceType: {type: string}
                    template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                headServiceAnnotations: {type: object, additionalProperties: {type: string}}
                managedBy: {type: string}
                rayVersion: {type: string}
                suspend: {type: boolean}
                workerGroupSpecs:
                  type: array
                  items:
                    type: object
                    required: [groupName, maxReplicas, minReplicas, template]
                    properties:
                      groupName: {type: string}
                      idleTimeoutSeconds: {type: integer, format: int32}
                      labels: {type: object, additionalProperties: {type: string}}
                      maxReplicas: {type: integer, format: int32, default: 2147483647}
                      minReplicas: {type: integer, format: int32, default: 0}
                      numOfHosts: {type: integer, format: int32, default: 1}
                      rayStartParams: {type: object, additionalProperties: {type: string}}
                      replicas: {type: integer, format: int32, default: 0}
                      resources: {type: object, additionalProperties: {type: string}}
                      scaleStrategy: &scaleStrategy
                        type: object
                        properties:
                          workersToDelete: {type: array, items: {type: string}}
                      suspend: {type: boolean}
                      template: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1alpha1
      served: true
      storage: false
      subresources: {status: {}}
      additionalPrinterColumns: *columns
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [headGroupSpec]
              properties:
                autoscalerOptions:
                  type: object
                  properties:
                    env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    envFrom: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    idleTimeoutSeconds: {type: integer, format: int32}
                    image: {type: string}
                    imagePullPolicy: {type: string}
                    resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    upscalingMode: {type: string, enum: [Default, Aggressive, Conservative]}
                    volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                enableInTreeAutoscaling: {type: boolean}
                headGroupSpec:
                  type: object
                  required: [rayStartParams, template]
                  properties:
                    enableIngress: {type: boolean}
                    headService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    rayStartParams: {type: object, additionalProperties: {type: string}}
                    serviceType: {type: string}
                    template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                headServiceAnnotations: {type: object, additionalProperties: {type: string}}
                rayVersion: {type: string}
                suspend: {type: boolean}
                workerGroupSpecs:
                  type: array
                  items:
                    type: object
                    required: [groupName, maxReplicas, minReplicas, rayStartParams, template]
                    properties:
                      groupName: {type: string}
                      maxReplicas: {type: integer, format: int32, default: 2147483647}
                      minReplicas: {type: integer, format: int32, default: 0}
                      rayStartParams: {type: object, additionalProperties: {type: string}}
                      replicas: {type: integer, format: int32, default: 0}
                      scaleStrategy: *scaleStrategy
                      template: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rayjobs.ray.io}
spec:
  group: ray.io
  scope: Namespaced
  names: {categories: [all], kind: RayJob, listKind: RayJobList, plural: rayjobs, singular: rayjob}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: job status, type: string, jsonPath: .status.jobStatus}
        - {name: deployment status, type: string, jsonPath: .status.jobDeploymentStatus}
        - {name: ray cluster name, type: string, jsonPath: .status.rayClusterName}
        - {name: start time, type: string, jsonPath: .status.startTime}
        - {name: end time, type: string, jsonPath: .status.endTime}
        - {name: age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                activeDeadlineSeconds: {type: integer, format: int32}
                backoffLimit: {type: integer, format: int32, default: 0}
                clusterSelector: {type: object, additionalProperties: {type: string}}
                deletionStrategy:
                  type: object
                  properties:
                    deletionRules:
                      type: array
                      items:
                        type: object
                        required: [condition, policy]
                        properties:
                          condition:
                            type: object
                            required: [jobStatus]
                            properties:
                              jobStatus: {type: string, enum: [SUCCEEDED, FAILED]}
                              ttlSeconds: {type: integer, format: int32, default: 0, minimum: 0}
                          policy: {type: string, enum: [DeleteCluster, DeleteWorkers, DeleteSelf, DeleteNone]}
                    onFailure: &onFailure
                      type: object
                      properties:
                        policy: {type: string, enum: [DeleteCluster, DeleteWorkers, DeleteSelf, DeleteNone]}
                    onSuccess: *onFailure
                entrypoint: {type: string}
                entrypointNumCpus: {type: number}
                entrypointNumGpus: {type: number}
                entrypointResources: {type: string}
                jobId: {type: string}
                managedBy: {type: string}
                metadata: {type: object, additionalProperties: {type: string}}
                rayClusterSpec:
                  type: object
                  required: [headGroupSpec]
                  properties:
                    {% if local.has_auth %}
                    authOptions: {type: object, properties: {mode: {type: string, enum: [disabled, token]} } }
                    {% endif %}
                    autoscalerOptions:
                      type: object
                      properties:
                        env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        envFrom: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        idleTimeoutSeconds: {type: integer, format: int32}
                        image: {type: string}
                        imagePullPolicy: {type: string}
                        resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        upscalingMode: {type: string, enum: [Default, Aggressive, Conservative]}
                        version: {type: string, enum: [v1, v2]}
                        volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    enableInTreeAutoscaling: {type: boolean}
                    gcsFaultToleranceOptions:
                      type: object
                      required: [redisAddress]
                      properties:
                        externalStorageNamespace: {type: string}
                        redisAddress: {type: string}
                        redisPassword: &redisPassword
                          type: object
                          properties:
                            value: {type: string}
                            valueFrom:
                              type: object
                              properties:
                                configMapKeyRef: &configMapKeyRef
                                  type: object
                                  required: [key]
                                  properties:
                                    key: {type: string}
                                    name: {type: string, default: ''}
                                    optional: {type: boolean}
                                fieldRef:
                                  type: object
                                  required: [fieldPath]
                                  properties:
                                    apiVersion: {type: string}
                                    fieldPath: {type: string}
                                fileKeyRef:
                                  type: object
                                  required: [key, path, volumeName]
                                  properties:
                                    key: {type: string}
                                    optional: {type: boolean, default: false}
                                    path: {type: string}
                                    volumeName: {type: string}
                                resourceFieldRef:
                                  type: object
                                  required: [resource]
                                  properties:
                                    containerName: {type: string}
                                    divisor: {x-kubernetes-int-or-string: true}
                                    resource: {type: string}
                                secretKeyRef: *configMapKeyRef
                        redisUsername: *redisPassword
                    headGroupSpec:
                      type: object
                      required: [template]
                      properties:
                        enableIngress: {type: boolean}
                        headService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        labels: {type: object, additionalProperties: {type: string}}
                        rayStartParams: {type: object, additionalProperties: {type: string}}
                        resources: {type: object, additionalProperties: {type: string}}
                        serviceType: {type: string}
                        template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    headServiceAnnotations: {type: object, additionalProperties: {type: string}}
                    managedBy: {type: string}
                    rayVersion: {type: string}
                    suspend: {type: boolean}
                    workerGroupSpecs:
                      type: array
                      items:
                        type: object
                        required: [groupName, maxReplicas, minReplicas, template]
                        properties:
                          groupName: {type: string}
                          idleTimeoutSeconds: {type: integer, format: int32}
                          labels: {type: object, additionalProperties: {type: string}}
                          maxReplicas: {type: integer, format: int32, default: 2147483647}
                          minReplicas: {type: integer, format: int32, default: 0}
                          numOfHosts: {type: integer, format: int32, default: 1}
                          rayStartParams: {type: object, additionalProperties: {type: string}}
                          replicas: {type: integer, format: int32, default: 0}
                          resources: {type: object, additionalProperties: {type: string}}
                          scaleStrategy: &scaleStrategy
                            type: object
                            properties:
                              workersToDelete: {type: array, items: {type: string}}
                          suspend: {type: boolean}
                          template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                runtimeEnvYAML: {type: string}
                shutdownAfterJobFinishes: {type: boolean}
                submissionMode: {type: string, default: K8sJobMode}
                submitterConfig:
                  type: object
                  properties:
                    backoffLimit: {type: integer, format: int32}
                submitterPodTemplate: {type: object, x-kubernetes-preserve-unknown-fields: true}
                suspend: {type: boolean}
                ttlSecondsAfterFinished: {type: integer, format: int32, default: 0}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1alpha1
      served: true
      storage: false
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [entrypoint]
              properties:
                clusterSelector: {type: object, additionalProperties: {type: string}}
                entrypoint: {type: string}
                entrypointNumCpus: {type: number}
                entrypointNumGpus: {type: number}
                entrypointResources: {type: string}
                jobId: {type: string}
                metadata: {type: object, additionalProperties: {type: string}}
                rayClusterSpec:
                  type: object
                  required: [headGroupSpec]
                  properties:
                    autoscalerOptions:
                      type: object
                      properties:
                        env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        envFrom: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        idleTimeoutSeconds: {type: integer, format: int32}
                        image: {type: string}
                        imagePullPolicy: {type: string}
                        resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        upscalingMode: {type: string, enum: [Default, Aggressive, Conservative]}
                        volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    enableInTreeAutoscaling: {type: boolean}
                    headGroupSpec:
                      type: object
                      required: [rayStartParams, template]
                      properties:
                        enableIngress: {type: boolean}
                        headService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        rayStartParams: {type: object, additionalProperties: {type: string}}
                        serviceType: {type: string}
                        template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    headServiceAnnotations: {type: object, additionalProperties: {type: string}}
                    rayVersion: {type: string}
                    suspend: {type: boolean}
                    workerGroupSpecs:
                      type: array
                      items:
                        type: object
                        required: [groupName, maxReplicas, minReplicas, rayStartParams, template]
                        properties:
                          groupName: {type: string}
                          maxReplicas: {type: integer, format: int32, default: 2147483647}
                          minReplicas: {type: integer, format: int32, default: 0}
                          rayStartParams: {type: object, additionalProperties: {type: string}}
                          replicas: {type: integer, format: int32, default: 0}
                          scaleStrategy: *scaleStrategy
                          template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                runtimeEnvYAML: {type: string}
                shutdownAfterJobFinishes: {type: boolean}
                submitterPodTemplate: {type: object, x-kubernetes-preserve-unknown-fields: true}
                suspend: {type: boolean}
                ttlSecondsAfterFinished: {type: integer, format: int32, default: 0}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rayservices.ray.io}
spec:
  group: ray.io
  scope: Namespaced
  names: {categories: [all], kind: RayService, listKind: RayServiceList, plural: rayservices, singular: rayservice}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: service status, type: string, jsonPath: .status.serviceStatus}
        - {name: num serve endpoints, type: string, jsonPath: .status.numServeEndpoints}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [rayClusterConfig]
              properties:
                deploymentUnhealthySecondThreshold: {type: integer, format: int32}
                excludeHeadPodFromServeSvc: {type: boolean}
                rayClusterConfig:
                  type: object
                  required: [headGroupSpec]
                  properties:
                    {% if local.has_auth %}
                    authOptions: {type: object, properties: {mode: {type: string, enum: [disabled, token]} } }
                    {% endif %}
                    autoscalerOptions:
                      type: object
                      properties:
                        env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        envFrom: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        idleTimeoutSeconds: {type: integer, format: int32}
                        image: {type: string}
                        imagePullPolicy: {type: string}
                        resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        upscalingMode: {type: string, enum: [Default, Aggressive, Conservative]}
                        version: {type: string, enum: [v1, v2]}
                        volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    enableInTreeAutoscaling: {type: boolean}
                    gcsFaultToleranceOptions:
                      type: object
                      required: [redisAddress]
                      properties:
                        externalStorageNamespace: {type: string}
                        redisAddress: {type: string}
                        redisPassword: &redisPassword
                          type: object
                          properties:
                            value: {type: string}
                            valueFrom:
                              type: object
                              properties:
                                configMapKeyRef: &configMapKeyRef
                                  type: object
                                  required: [key]
                                  properties:
                                    key: {type: string}
                                    name: {type: string, default: ''}
                                    optional: {type: boolean}
                                fieldRef:
                                  type: object
                                  required: [fieldPath]
                                  properties:
                                    apiVersion: {type: string}
                                    fieldPath: {type: string}
                                fileKeyRef:
                                  type: object
                                  required: [key, path, volumeName]
                                  properties:
                                    key: {type: string}
                                    optional: {type: boolean, default: false}
                                    path: {type: string}
                                    volumeName: {type: string}
                                resourceFieldRef:
                                  type: object
                                  required: [resource]
                                  properties:
                                    containerName: {type: string}
                                    divisor: {x-kubernetes-int-or-string: true}
                                    resource: {type: string}
                                secretKeyRef: *configMapKeyRef
                        redisUsername: *redisPassword
                    headGroupSpec:
                      type: object
                      required: [template]
                      properties:
                        enableIngress: {type: boolean}
                        headService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        labels: {type: object, additionalProperties: {type: string}}
                        rayStartParams: {type: object, additionalProperties: {type: string}}
                        resources: {type: object, additionalProperties: {type: string}}
                        serviceType: {type: string}
                        template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    headServiceAnnotations: {type: object, additionalProperties: {type: string}}
                    managedBy: {type: string}
                    rayVersion: {type: string}
                    suspend: {type: boolean}
                    workerGroupSpecs:
                      type: array
                      items:
                        type: object
                        required: [groupName, maxReplicas, minReplicas, template]
                        properties:
                          groupName: {type: string}
                          idleTimeoutSeconds: {type: integer, format: int32}
                          labels: {type: object, additionalProperties: {type: string}}
                          maxReplicas: {type: integer, format: int32, default: 2147483647}
                          minReplicas: {type: integer, format: int32, default: 0}
                          numOfHosts: {type: integer, format: int32, default: 1}
                          rayStartParams: {type: object, additionalProperties: {type: string}}
                          replicas: {type: integer, format: int32, default: 0}
                          resources: {type: object, additionalProperties: {type: string}}
                          scaleStrategy: &scaleStrategy
                            type: object
                            properties:
                              workersToDelete: {type: array, items: {type: string}}
                          suspend: {type: boolean}
                          template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                rayClusterDeletionDelaySeconds: {type: integer, format: int32, minimum: 0}
                serveConfigV2: {type: string}
                serveService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                serviceUnhealthySecondThreshold: {type: integer, format: int32}
                upgradeStrategy:
                  type: object
                  properties:
                    clusterUpgradeOptions:
                      type: object
                      required: [gatewayClassName, intervalSeconds, stepSizePercent]
                      properties:
                        gatewayClassName: {type: string}
                        intervalSeconds: {type: integer, format: int32}
                        maxSurgePercent: {type: integer, format: int32, default: 100}
                        stepSizePercent: {type: integer, format: int32}
                    type: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1alpha1
      served: true
      storage: false
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                deploymentUnhealthySecondThreshold: {type: integer, format: int32}
                rayClusterConfig:
                  type: object
                  required: [headGroupSpec]
                  properties:
                    autoscalerOptions:
                      type: object
                      properties:
                        env: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        envFrom: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                        idleTimeoutSeconds: {type: integer, format: int32}
                        image: {type: string}
                        imagePullPolicy: {type: string}
                        resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        upscalingMode: {type: string, enum: [Default, Aggressive, Conservative]}
                        volumeMounts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    enableInTreeAutoscaling: {type: boolean}
                    headGroupSpec:
                      type: object
                      required: [rayStartParams, template]
                      properties:
                        enableIngress: {type: boolean}
                        headService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        rayStartParams: {type: object, additionalProperties: {type: string}}
                        serviceType: {type: string}
                        template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    headServiceAnnotations: {type: object, additionalProperties: {type: string}}
                    rayVersion: {type: string}
                    suspend: {type: boolean}
                    workerGroupSpecs:
                      type: array
                      items:
                        type: object
                        required: [groupName, maxReplicas, minReplicas, rayStartParams, template]
                        properties:
                          groupName: {type: string}
                          maxReplicas: {type: integer, format: int32, default: 2147483647}
                          minReplicas: {type: integer, format: int32, default: 0}
                          rayStartParams: {type: object, additionalProperties: {type: string}}
                          replicas: {type: integer, format: int32, default: 0}
                          scaleStrategy: *scaleStrategy
                          template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                serveConfigV2: {type: string}
                serveService: {type: object, x-kubernetes-preserve-unknown-fields: true}
                serviceUnhealthySecondThreshold: {type: integer, format: int32}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

kuberay_enabled: true

# Fluent Bit tails Ray's logs in every pod.
fluent_bit:
  name: fluentbit
  image: fluent/fluent-bit:1.9.6
  volumeMounts:
    - {name: log-volume, mountPath: /tmp/ray}
    - {name: fluentbit-config, mountPath: /fluent-bit/etc/fluent-bit.conf, subPath: fluent-bit.conf}

ray_clusters:
  demo:
    namespace: ray-demo
    config_maps:
      fluentbit-config:
        fluent-bit.conf: |
          [INPUT]
              Name tail
              Path /tmp/ray/session_latest/logs/*
              Tag ray
              Refresh_Interval 5
          [OUTPUT]
              Name stdout
              Match *
    head:
      enableInTreeAutoscaling: true
      <<: &logging
        sidecarContainers: ["{{ fluent_bit }}"]
        volumeMounts: [{name: log-volume, mountPath: /tmp/ray}]
        volumes:
          - {name: log-volume, emptyDir: {}}
          - {name: fluentbit-config, configMap: {name: fluentbit-config}}
    worker:
      <<: *logging
      replicas: 2
      initContainers:
        - {name: wait, image: busybox, command: [sleep, "1"]}
    additionalWorkerGroups:
      gpu:
        <<: *logging
        replicas: 0
        maxReplicas: 4
        resources: {limits: {cpu: 0.5, nvidia.com/gpu: 1}}

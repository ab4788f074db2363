# This fits on one node. By default every pod takes the same two ports of its node, and so needs a node to itself.
shuffle_service_enabled: true
shuffle_service:
  image_pull_secrets: [container-registry]
  controller: {image: registry.example/rss-controller:0.10.0}
  webhook: {image: registry.example/rss-webhook:0.10.0}
  coordinator:
    image: registry.example/rss-server:0.10.0
    xmxSize: 512M
    hostNetwork: false
    rpcNodePort: [30001, 30011]
    httpNodePort: [30002, 30012]
  shuffleServer:
    image: registry.example/rss-server:0.10.0
    replicas: 1 # at most one for each node
    upgradeStrategy: {type: FullUpgrade}
    hostPathMounts: {/data/rss: /data1, /data/logs/rss: /data/rssadmin/rss/logs}
    logHostPath: /data/logs/rss
    sidecarContainers:
      - {name: exporter, image: "prom/statsd-exporter:v0.28.0"}
  coordinator_conf:
    rss.coordinator.app.expired: 60000
  server_conf:
    rss.server.buffer.capacity: 1g

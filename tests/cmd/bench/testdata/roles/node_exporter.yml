- hosts: boxes
  become: true
  roles: [prometheus.prometheus.node_exporter]
  vars:
    # The host serves a stand-in for the program.
    bench_prepare: |
      mkdir -p /srv/release/node_exporter
      cd /srv/release
      printf '#!/bin/sh\nexec sleep 1d\n' >node_exporter/node_exporter
      tar -czf node_exporter.tar.gz node_exporter
      sha256sum node_exporter.tar.gz >sha256sums.txt
      systemd-run -q python3 -m http.server -d /srv/release 8000
      until curl -s -o /dev/null 127.0.0.1:8000; do sleep 1; done
    node_exporter_binary_url: http://{{ ansible_host }}:8000/node_exporter.tar.gz
    node_exporter_checksums_url: http://{{ ansible_host }}:8000/sha256sums.txt
    node_exporter_local_cache_path: "{{ inventory_dir }}/node_exporter"

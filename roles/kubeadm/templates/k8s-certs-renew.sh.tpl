#!/bin/sh
# Renews this host's certificates if one would expire within a week of the timer's next turn, and restarts the control plane.
set -eu
PATH={{ quote(bin_dir) }}:$PATH
pki={{ quote(local.pki_dir) }}
due={{ quote(local.state_dir) }}/kubeadm-restart-due

next=$(LC_ALL=C systemd-analyze calendar {{ quote(auto_renew_certificates_systemd_calendar) }} | sed -n 's/^ *Next elapse: //p')
needed=$(($(date -d "$next" +%s) - $(date +%s) + 7 * 86400))
left=$(kubeadm certs check-expiration --cert-dir "$pki" -o json |
  awk -F '[:,] *' '/"certificateAuthorities"/ { exit } /"residualTime"/ { left = $2 } /"externallyManaged": true/ { left = "" }
    /"missing": false/ && left != "" { print left }' | sort -n | head -n 1)
[ -n "$left" ] || { echo "kubeadm lists no certificate." >&2; exit 1; }

if [ "$left" -lt "$needed" ]; then
  : >"$due"
  kubeadm certs renew all --cert-dir "$pki"
fi
[ -e "$due" ] || exit 0

# The kubelet starts each again, and it then reads its new files.
running=$(ctr -n k8s.io tasks list -q)
for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
  filter='labels."io.kubernetes.pod.namespace"==kube-system,labels."io.kubernetes.container.name"=='$name
  for id in $(ctr -n k8s.io containers list -q "$filter"); do
    case $running in *"$id"*) ctr -n k8s.io tasks kill "$id" ;; esac
  done
done
rm "$due"

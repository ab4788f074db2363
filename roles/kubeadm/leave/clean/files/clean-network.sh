#!/bin/sh
# Removes what kube-proxy and the pod network leave after kubeadm reset. The host's own firewall rules stay.
#   clean-network.sh BIN_DIR CNI_CONFIG_DIR [VIRTUAL_ADDRESS]
set -eu
PATH=$1:$PATH:/usr/local/sbin:/usr/sbin:/sbin
has() { command -v "$1" >/dev/null; }

rm -rf "${2:?}"/*.conf "$2"/*.conflist "$2"/*.json "$2"/*.cilium_bak "$2/calico-kubeconfig"

# Only kube-proxy knows which IPVS services and IP sets are its own, and it needs no program on the host.
image=$(ctr --namespace k8s.io images list --quiet 2>/dev/null | grep '/kube-proxy:' | tail -n 1)
[ -z "$image" ] || said=$(ctr --namespace k8s.io run --rm --privileged --net-host \
  --mount type=bind,options=rbind:ro,src=/lib/modules,dst=/lib/modules "$image" "runner-clean-$$" kube-proxy --cleanup 2>&1) || true

ours='(^:|^-A |-[jg] )(KUBE-|CNI-|FLANNEL-|cali-|(OLD_)?CILIUM_)|--comment "?(cali:|cilium|flanneld)'
for tables in iptables ip6tables iptables-legacy ip6tables-legacy; do
  if has $tables-save && rules=$($tables-save 2>/dev/null) && printf '%s\n' "$rules" | grep -Eq -- "$ours"; then
    printf '%s\n' "$rules" | grep -Ev -- "$ours" | $tables-restore
  fi
done

if has nft; then
  nft list tables | while read -r _ family table; do
    case $table in kube-proxy | flannel-ipv[46] | calico | cni_hostport | cni_plugins_*) nft delete table "$family" "$table" ;; esac
  done
fi

if has ip; then
  # kube-proxy removes this interface along with its IPVS services.
  if ip link show kube-ipvs0 >/dev/null 2>&1; then
    has ipvsadm || { echo "kube-proxy's IPVS rules are still there. Install ipvsadm or reboot, and run this again. ${said-}" >&2; exit 1; }
    ipvsadm --clear
  fi
  for link in kube-ipvs0 nodelocaldns cni0 flannel.1 flannel-v6.1 flannel-wg vxlan.calico vxlan-v6.calico cilium_host cilium_vxlan; do
    ! ip link show $link >/dev/null 2>&1 || ip link delete $link
  done
  # The plug-ins of Calico and Cilium cannot remove a pod's interface once the API server or their agent has gone.
  for link in $(ip -o link | grep -Eo '^[0-9]+: (cali[0-9a-f]{11}|lxc[0-9a-f]{12})@' | tr -d @ | cut -d ' ' -f 2); do
    # The kernel may be removing it already, along with the pod's namespace.
    ip link delete "$link" || ! ip link show "$link" >/dev/null 2>&1
  done
  # 80 marks Calico's routes. The one that drops packets to the node's own block of addresses belongs to no interface.
  for family in -4 -6; do
    [ -z "$(ip $family route show proto 80 2>/dev/null)" ] || ip $family route flush proto 80
  done
  ip -o address | while read -r _ link _ address _; do
    [ "${address%/*}" != "${3-}" ] || ip address delete "$address" dev "$link"
  done
fi

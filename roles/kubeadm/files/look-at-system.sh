#!/bin/sh
# Prints what a host has that matters to a kubelet, one finding a line. It changes nothing.
#   look-at-system.sh BIN_DIR CNI_BIN_DIR
PATH=$1:$PATH:/usr/local/sbin:/usr/sbin:/sbin

! command -v containerd >/dev/null || echo containerd
[ ! -e "$2/bridge" ] || echo cni-plugins
! systemctl is-active --quiet firewalld 2>/dev/null || echo firewalld
[ "$(getenforce 2>/dev/null)" != Enforcing ] || echo selinux
[ ! -d /sys/fs/cgroup/memory ] || [ -e /sys/fs/cgroup/cgroup.controllers ] || echo cgroup-v1
! tail -n +2 /proc/swaps | grep -q . || echo swap
[ ! -f /etc/fstab ] || echo fstab

for folder in /etc /run /usr/local/lib /usr/lib /lib; do
  for file in "$folder"/systemd/system/kubelet.service.d/*.conf; do
    [ -e "$file" ] || continue
    echo "drop-in $file"
    grep '^ExecStart=' "$file"
  done
done
exit 0

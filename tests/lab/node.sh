#!/bin/sh
# Creates, boots or removes one node. It runs in the network's namespaces, so its mounts end with the network.
#   node.sh create|boot|remove NUMBER BUILT DISKS CGROUPS CONTAINERD    CONTAINERD is empty, or a folder of programs that replace the root's
set -eu
verb=$1 number=$2 built=$3 disks=$4 cgroups=$5 containerd=$6
name=node$number
memory=/run/$name root=/run/$name/root var=$disks/$name
owner=$(stat -c %u "$built/root")

# An overlay cannot lie on an overlay, so /var is a plain folder. The images are hard links, but for containerd's databases.
make_disk() {
  mkdir "$memory" "$memory/upper" "$memory/work" "$memory/sys" "$root"
  chown "$owner:$owner" "$memory/upper"
  mount -t overlay -o "lowerdir=$built/root,upperdir=$memory/upper,workdir=$memory/work" overlay "$root"
  cp -a "$built/root/var" "$var"
  cp -al "$built/containerd" "$var/lib/containerd"
  (cd "$built/containerd" && find . -maxdepth 2 -name '*.db' -exec cp -a --remove-destination {} "$var/lib/containerd/{}" ';')
  # The kernel lets a pod mount sysfs only where a whole one is in sight, and systemd-nspawn shows parts.
  mount -t sysfs sysfs "$memory/sys"
}

# The pod network is a bridge on each node, and a route to each other node's.
configure_network() {
  echo "$name" >"$root/etc/hostname"
  printf '127.0.0.1 localhost\n192.0.2.%s %s\n' "$number" "$name" >"$root/etc/hosts"
  {
    printf '[Match]\nName=host0\n[Network]\nAddress=192.0.2.%s/24\nGateway=192.0.2.254\n' "$number"
    for other in $(seq 9 | grep -vx "$number"); do
      printf '[Route]\nDestination=10.233.10%s.0/24\nGateway=192.0.2.%s\n' "$other" "$other"
    done
  } >"$root/etc/systemd/network/10-lab.network"
  cat >"$root/etc/lab/lab.conflist" <<END
{"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "bridge", "isDefaultGateway": true, "ipMasq": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.233.10$number.0/24"}}]}
END
}

# A node can load no module, so modprobe is told that the ones it needs are built in.
declare_modules() {
  modules=$root/usr/lib/modules/$(uname -r)
  mkdir -p "$modules"
  printf 'kernel/%s.ko\n' overlay br_netfilter nf_conntrack >"$modules/modules.builtin"
  chroot "$root" depmod 2>/dev/null
}

# kubeadm reads the kernel's configuration. Debian's and Ubuntu's kernels have it in /boot, and not in /proc.
copy_kernel_config() {
  config=/boot/config-$(uname -r)
  [ ! -f "$config" ] || install -D -m 644 "$config" "$root$config"
}

remove_cgroups() {
  for parent in $cgroups; do
    [ ! -d "$parent/$name" ] || find "$parent/$name" -type d -delete
  done
}

# With cgroup v2, each parent hands its controllers down. With v1, a new cpuset has no CPUs.
enter_cgroups() {
  for parent in $cgroups; do
    group=$parent/$name
    mkdir "$group"
    if [ -f "$parent/cgroup.controllers" ]; then
      sed 's/[^ ][^ ]*/+&/g' "$parent/cgroup.controllers" >"$parent/cgroup.subtree_control"
    elif [ -f "$parent/cpuset.cpus" ]; then
      for file in cpuset.cpus cpuset.mems; do
        tee "$parent/$file" "$group/$file" <"$parent/../$file" >/dev/null
      done
    fi
    chown "$owner:$owner" "$group" "$group/cgroup.procs"
    echo $$ >"$group/cgroup.procs"
  done
}

# By default, all nodes together would get as much of a busy machine as one process does.
claim_cpu() {
  for parent in $cgroups; do
    [ ! -f "$parent/cpu.shares" ] || echo 10240 >"$parent/cpu.shares"
    [ ! -f "$parent/cpu.weight" ] || echo 1000 >"$parent/cpu.weight"
  done
}

case $verb in
  create)
    make_disk
    configure_network
    declare_modules
    copy_kernel_config
    [ -z "$containerd" ] || install -o "$owner" -g "$owner" -t "$root/usr/bin" "$containerd"/*
    find "$root/etc" "$root/usr/lib/modules" -user 0 -exec chown "$owner:$owner" {} +
    ;;
  boot)
    remove_cgroups
    claim_cpu
    enter_cgroups
    # runc needs keyctl and bpf, which systemd-nspawn would filter.
    # Calico's pods mount /sys/fs/bpf, also when they use iptables. It is an empty folder here.
    exec systemd-nspawn --quiet --boot --directory "$root" --machine "$name" --network-bridge=lab \
      --private-users="$owner:65536" --private-users-ownership=off --system-call-filter='@keyring bpf' \
      --bind "$var:/var" --bind "$memory/sys:/run/whole-sys" --tmpfs /sys/fs/bpf \
      --register=no --keep-unit --console=passive --link-journal=no --timezone=off --resolv-conf=off
    ;;
  remove)
    remove_cgroups
    umount "$memory/sys" "$root"
    rm -rf --one-file-system "$memory" "$var"
    ;;
esac

#!/bin/sh
# Builds what the lab's nodes start from into .lab/nodes: a Debian root, two versions of Kubernetes, and their images.
# It builds again only when a file of this folder changes.
#   build.sh    needs mmdebstrap, micromamba, and root
set -eu
here=$(cd "$(dirname "$0")" && pwd)
dir=$here/../../../.lab/nodes
versions='1.33.4 1.34.3'
# The user of this machine who is root on a node.
owner=1966080

recipe=$(find "$here" -type f | LC_ALL=C sort | xargs -d '\n' cat | sha256sum)
if [ -f "$dir/recipe" ] && [ "$(cat "$dir/recipe")" = "$recipe" ]; then
  exit 0
fi
rm -rf --one-file-system "$dir"
mkdir -p "$dir"
dir=$(cd "$dir" && pwd -P)
root=$dir/root
mirror=http://deb.debian.org/debian

conda() { micromamba create -q -y --override-channels -c conda-forge -p "$@"; }

get_programs() {
  for version in $versions; do
    conda "$dir/kubernetes/$version" "kubernetes-server=$version" "kubernetes-node=$version" "kubernetes-client=$version"
  done
  conda "$dir/coredns" coredns
  # The etcd of Debian 12 and of conda-forge is too old for kubeadm's probes and for the API server's watch cache.
  mmdebstrap --variant=extract --quiet --include=etcd-server,etcd-client trixie "$dir/etcd" "$mirror"
}

# BIRD and the registry are for a host that stands beside the cluster. A test starts them where it wants them.
make_root() {
  mmdebstrap --variant=apt --quiet --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt=force-unsafe-io \
    --include=systemd-sysv,dbus,procps,kmod,openssh-server,sudo,iproute2,iptables,nftables,conntrack,curl,busybox-static \
    --include=containerd,containernetworking-plugins,nginx,libnginx-mod-stream,bird2,docker-registry \
    bookworm "$root" "$mirror"
  cp -r --no-preserve=mode "$here/root/etc" "$root/"
  chroot "$root" systemctl --quiet disable nginx bird docker-registry
  chroot "$root" systemctl --quiet enable systemd-networkd
  rm -f "$root"/etc/systemd/system/timers.target.wants/*
  : >"$root/etc/apt/sources.list"
  : >"$root/etc/machine-id"
  printf 'nameserver 192.0.2.254\noptions timeout:1 attempts:1\n' >"$root/etc/resolv.conf"
  mkdir -p "$root/opt/cni"
  mv "$root/usr/lib/cni" "$root/opt/cni/bin"
  ssh-keygen -q -t ed25519 -N '' -C lab -f "$dir/key"
  install -D -m 600 "$dir/key.pub" "$root/root/.ssh/authorized_keys"
}

# Images are imported once for all nodes. This containerd sees only the root's files, and ends with its namespaces.
import_images() {
  # shellcheck disable=SC2016
  unshare --mount --net --pid --fork sh -ec '
    root=$1 images=$2
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    mount -t tmpfs run "$root/run"
    printf "version = 2\ndisabled_plugins = [\"io.containerd.grpc.v1.cri\"]\n" >"$root/run/import.toml"
    chroot "$root" containerd --config /run/import.toml --log-level fatal &
    until [ -S "$root/run/containerd/containerd.sock" ]; do
      kill -0 $!
      sleep 0.2
    done
    for archive in "$images"/*.tar; do
      chroot "$root" ctr -n k8s.io images import - <"$archive" >/dev/null
    done
    kill $!
    wait' sh "$root" "$dir/images"
}

# A node's users are this machine's from $owner upwards. chown clears the set-user-ID bit.
shift_owners() {
  for ids in $(find "$root" -printf '%U:%G\n' | sort -u); do
    chown -hR --from="$ids" $((owner + ${ids%:*})):$((owner + ${ids#*:})) "$root"
  done
  chmod u+s "$root/usr/bin/sudo" "$root/usr/bin/su"
}

get_programs
make_root
"$here/images.sh" "$root" "$dir" "$dir/images"
import_images
shift_owners
mv "$root/var/lib/containerd" "$dir/containerd"
mv "$dir/images/etcd-tag" "$dir/"
rm -r "$dir/images" "$dir/etcd" "$dir/coredns"
echo "$recipe" >"$dir/recipe"

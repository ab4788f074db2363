#!/bin/sh
# Packs the nodes' own programs as the files that Kubespray downloads.
#   kubespray_mirror.sh BUILT OUT    BUILT is the folder that tests/lab/nodes/build.sh fills
set -eu
built=$1 out=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"

pack() { tar --owner=0 --group=0 -C "$2" -cf - "$3" | gzip -1 >"$out/$1.tar.gz"; }

for kubernetes in "$built"/kubernetes/*; do
  for name in kubeadm kubectl kubelet; do
    ln -sf "$kubernetes/bin/$name" "$out/$name-$(basename "$kubernetes")"
  done
done
cp "$built/root/usr/sbin/runc" "$out/"
pack cni "$built/root/opt/cni/bin" .

mkdir "$work/bin"
cp "$built"/root/usr/bin/containerd* "$built/root/usr/bin/ctr" "$work/bin/"
pack containerd "$work" bin

etcd=etcd-v$(sed 's/-0$//' "$built/etcd-tag")-linux-amd64
mkdir "$work/$etcd"
cp "$built"/containerd/*.overlayfs/snapshots/*/fs/usr/local/bin/etcd* "$work/$etcd/"
pack etcd "$work" "$etcd"

# Neither Debian 12 nor conda-forge has these two. The images are on the nodes already, so stand-ins that do nothing will serve.
for name in crictl nerdctl; do
  printf '#!/bin/sh\n' >"$work/$name"
  chmod +x "$work/$name"
  pack "$name" "$work" "$name"
done

cd "$out"
sha256sum kube* runc ./*.tar.gz | sed 's| \./| |' >"$work/SHA256SUMS"
mv "$work/SHA256SUMS" .

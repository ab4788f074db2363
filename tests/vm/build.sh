#!/bin/sh
# Builds the disk that the VM tests boot: Debian with sshd, sudo, containerd, dnf, OpenRC, BIRD, a registry, and images for a control plane.
#   build.sh DIR    needs mmdebstrap, mke2fs and the Kubernetes programs on PATH; as root, or with user namespaces
set -eu
dir=$(mkdir -p "$1" && cd "$1" && pwd)
[ ! -f "$dir/disk.img" ] || exit 0
root=$dir/root
rm -rf "$root" "$dir/key" "$dir/key.pub"
ssh-keygen -q -t ed25519 -N '' -f "$dir/key"

sources=/etc/apt/sources.list.d/debian.sources
[ -f "$sources" ] || sources=http://deb.debian.org/debian
mmdebstrap --variant=apt --quiet \
  --include=systemd-sysv,udev,dbus,kmod,procps,openssh-server,sudo,iproute2,iptables,conntrack,containerd,containernetworking-plugins,cron,busybox-static,linux-image-cloud-amd64 \
  --include=dnf,rpm,createrepo-c,openrc,tcsh,bird2,docker-registry \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  bookworm "$root" "$sources"

mkdir -p "$root/root/.ssh" "$root/opt/repo" "$root/opt/images" "$dir/package/DEBIAN"
cp "$dir/key.pub" "$root/root/.ssh/authorized_keys"
: >"$root/etc/machine-id"
# With no name server, a look-up fails at once instead of timing out.
: >"$root/etc/resolv.conf"
printf '127.0.0.1 localhost vm\n192.0.2.1 node1\n192.0.2.2 node2\n' >"$root/etc/hosts"
echo vm >"$root/etc/hostname"
echo '/dev/vda / ext4 defaults 0 1' >"$root/etc/fstab"
printf '[Match]\nMACAddress=52:54:00:00:00:01\n[Network]\nDHCP=ipv4\n' >"$root/etc/systemd/network/10-ssh.network"
for n in 1 2; do
  printf '[Match]\nMACAddress=52:54:00:00:01:0%s\n[Network]\nAddress=192.0.2.%s/24\nGateway=192.0.2.254\n' $n $n >"$root/etc/systemd/network/20-node$n.network"
done
ln -sf /lib/systemd/system/systemd-networkd.service "$root/etc/systemd/system/multi-user.target.wants/"
# A test starts these where it wants them. The timers would take an emulated guest's CPU at a random moment.
rm -f "$root"/etc/systemd/system/*.wants/bird.service "$root"/etc/systemd/system/*.wants/docker-registry.service "$root"/etc/systemd/system/timers.target.wants/*

# The guest reaches nothing, so apt gets a repository of one package on its own disk.
printf 'Package: lab-hello\nVersion: 1.0\nArchitecture: all\nMaintainer: runner\nDescription: for tests\n' >"$dir/package/DEBIAN/control"
dpkg-deb --root-owner-group -b "$dir/package" "$root/opt/repo/lab-hello.deb" >/dev/null
{
  cat "$dir/package/DEBIAN/control"
  echo "Filename: ./lab-hello.deb"
  echo "Size: $(wc -c <"$root/opt/repo/lab-hello.deb")"
  echo "SHA256: $(sha256sum <"$root/opt/repo/lab-hello.deb" | cut -d' ' -f1)"
} >"$root/opt/repo/Packages"
rm -f "$root"/etc/apt/sources.list.d/* "$root/etc/apt/apt.conf.d/99mmdebstrap"
echo 'deb [trusted=yes] file:/opt/repo ./' >"$root/etc/apt/sources.list"

# No image can be pulled either, so each is made of one program and glibc.
image() {
  name=$1 program=$2 command=$3 work=$dir/image
  rm -rf "$work" && mkdir -p "$work/root/usr/local/bin" "$work/root/lib64" "$work/root/lib/x86_64-linux-gnu"
  cp -L "$program" "$work/root/usr/local/bin/"
  cp -L "$root/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" "$work/root/lib64/"
  for library in libc.so.6 libresolv.so.2 libpthread.so.0 libdl.so.2; do
    cp -L "$root/lib/x86_64-linux-gnu/$library" "$work/root/lib/x86_64-linux-gnu/"
  done
  tar -C "$work/root" -cf "$work/layer.tar" .
  printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/usr/local/bin"],"Cmd":%s},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    "$command" "$(sha256sum <"$work/layer.tar" | cut -d' ' -f1)" >"$work/config.json"
  printf '[{"Config":"config.json","RepoTags":["registry.k8s.io/%s"],"Layers":["layer.tar"]}]' "$name" >"$work/manifest.json"
  tar -C "$work" -cf "$root/opt/images/${name%:*}.tar" manifest.json config.json layer.tar
}
version=$(kubeadm version -o short)
for name in kube-apiserver kube-controller-manager kube-scheduler; do
  image "$name:$version" "$(command -v $name)" "[\"$name\"]"
done
image "etcd:$(etcd --version | sed -n 's/^etcd Version: //p')-0" "$(command -v etcd)" '["etcd"]'
image pause:3.10.1 "$root/bin/busybox" '["busybox","sleep","2147483647"]'

cp "$root"/boot/vmlinuz-* "$dir/kernel"
cp "$root"/boot/initrd.img-* "$dir/initrd"
mke2fs -q -t ext4 -d "$root" "$dir/disk.new" 6G
mv "$dir/disk.new" "$dir/disk.img"
rm -rf "$root" "$dir/image" "$dir/package"

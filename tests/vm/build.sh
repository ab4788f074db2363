#!/bin/sh
# Builds the disk that the VM tests boot: Debian with sshd, sudo, containerd, dnf, OpenRC, BIRD, a registry, and two versions of Kubernetes.
#   build.sh DIR PREVIOUS    as root, with mmdebstrap, mke2fs, coredns and Kubernetes on PATH, and the minor version before in PREVIOUS
set -eu
dir=$(mkdir -p "$1" && cd "$1" && pwd)
[ ! -f "$dir/disk.img" ] || exit 0
root=$dir/root previous=$2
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

# Collecting garbage is much of what an emulated Go program would do.
echo GOGC=400 >"$root/etc/environment"
echo DefaultEnvironment=GOGC=400 >>"$root/etc/systemd/system.conf"

# No image can be pulled either, so each is made of glibc, its programs and what is in $work/root already.
work=$dir/image
image() {
  tags=$1 command=$2
  shift 2
  mkdir -p "$work/root/usr/local/bin" "$work/root/lib64" "$work/root/lib/x86_64-linux-gnu"
  cp -L "$@" "$work/root/usr/local/bin/"
  cp -L "$root/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" "$work/root/lib64/"
  for library in libc.so.6 libm.so.6 libresolv.so.2 libpthread.so.0 libdl.so.2; do
    cp -L "$root/lib/x86_64-linux-gnu/$library" "$work/root/lib/x86_64-linux-gnu/"
  done
  tar -C "$work/root" -cf "$work/layer.tar" .
  printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/usr/local/bin","GOGC=400"],%s},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    "$command" "$(sha256sum <"$work/layer.tar" | cut -d' ' -f1)" >"$work/config.json"
  printf '[{"Config":"config.json","RepoTags":[%s],"Layers":["layer.tar"]}]' "$(echo "$tags" | sed 's|[^,]*|"registry.k8s.io/&"|g')" >"$work/manifest.json"
  tar -C "$work" -cf "$(mktemp -p "$root/opt/images")" manifest.json config.json layer.tar
  rm -rf "$work"
}
add_iptables() {
  libraries=usr/lib/x86_64-linux-gnu
  mkdir -p "$work/root/$libraries" "$work/root/usr/local/bin"
  cp -a "$root/$libraries/xtables" "$root/$libraries"/libxtables.so* "$root/$libraries"/libmnl.so* "$root/$libraries"/libnftnl.so* "$work/root/$libraries/"
  for name in iptables iptables-save iptables-restore; do ln -s xtables-nft-multi "$work/root/usr/local/bin/$name"; done
}
for bin in "$previous" "$(dirname "$(command -v kubeadm)")"; do
  version=$("$bin/kubeadm" version -o short)
  for name in kube-apiserver kube-controller-manager kube-scheduler; do
    image "$name:$version" "\"Cmd\":[\"$name\"]" "$bin/$name"
  done
  add_iptables
  image "kube-proxy:$version" '"Cmd":["kube-proxy"]' "$bin/kube-proxy" "$root/usr/sbin/xtables-nft-multi"
done
image "etcd:$(etcd --version | sed -n 's/^etcd Version: //p')-0" '"Cmd":["etcd"]' "$(command -v etcd)" "$(command -v etcdctl)"
image coredns/coredns:v1.12.0,coredns/coredns:v1.12.1 '"Entrypoint":["coredns"]' "$(command -v coredns)"
image pause:3.10,pause:3.10.1 '"Cmd":["busybox","sleep","2147483647"]' "$root/bin/busybox"
cp -L "$previous/kubeadm" "$previous/kubelet" "$previous/kubectl" "$root/usr/local/bin/"

# A guest would take minutes to import them. This containerd sees only the guest's files, and ends with its namespaces.
# shellcheck disable=SC2016
unshare --mount --net --pid --fork sh -ec '
  mount --bind "$0" "$0"; mount -t proc proc "$0/proc"; mount -t tmpfs run "$0/run"
  printf "version = 2\ndisabled_plugins = [\"io.containerd.grpc.v1.cri\"]\n" >"$0/run/import.toml"
  chroot "$0" containerd --config /run/import.toml --log-level fatal &
  until [ -S "$0/run/containerd/containerd.sock" ]; do kill -0 $!; sleep 1; done
  for image in "$0"/opt/images/*; do chroot "$0" ctr -n k8s.io images import - <"$image"; done
  kill $!; wait' "$root"
rm -r "$root/opt/images"

cp "$root"/boot/vmlinuz-* "$dir/kernel"
cp "$root"/boot/initrd.img-* "$dir/initrd"
mke2fs -q -t ext4 -d "$root" "$dir/disk.new" 12G
mv "$dir/disk.new" "$dir/disk.img"
rm -rf "$root" "$dir/image" "$dir/package"

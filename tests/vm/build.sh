#!/bin/sh
# Builds the disk that the VM boots into .lab/vm: Debian with its kernel and sshd. It builds again only when this file changes.
#   build.sh    needs mmdebstrap, mke2fs, and root
set -eu
dir=$(dirname "$0")/../../.lab/vm
recipe=$(sha256sum <"$0")
if [ -f "$dir/recipe" ] && [ "$(cat "$dir/recipe")" = "$recipe" ]; then
  exit 0
fi
rm -rf --one-file-system "$dir"
mkdir -p "$dir"
root=$dir/root

mmdebstrap --variant=apt --quiet --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt=force-unsafe-io \
  --include=systemd-sysv,udev,dbus,kmod,procps,openssh-server,linux-image-cloud-amd64 \
  bookworm "$root" http://deb.debian.org/debian
ssh-keygen -q -t ed25519 -N '' -C lab -f "$dir/key"
install -D -m 600 "$dir/key.pub" "$root/root/.ssh/authorized_keys"
: >"$root/etc/machine-id"
# With no name server, a look-up fails at once instead of timing out.
: >"$root/etc/resolv.conf"
echo vm >"$root/etc/hostname"
echo '127.0.0.1 localhost vm' >"$root/etc/hosts"
echo '/dev/vda / ext4 defaults 0 1' >"$root/etc/fstab"
printf '[Match]\nType=ether\n[Network]\nDHCP=ipv4\n' >"$root/etc/systemd/network/10-ssh.network"
chroot "$root" systemctl --quiet enable systemd-networkd
rm -f "$root"/etc/systemd/system/timers.target.wants/*

cp "$root"/boot/vmlinuz-* "$dir/kernel"
cp "$root"/boot/initrd.img-* "$dir/initrd"
mke2fs -q -t ext4 -d "$root" "$dir/disk.img" 2G
rm -rf --one-file-system "$root"
echo "$recipe" >"$dir/recipe"

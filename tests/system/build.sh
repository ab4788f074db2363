#!/bin/sh
# Builds the Debian root that all container hosts start from, and the key that logs in to them. It builds again only when its recipe changes.
# The hosts reach no network, so they get a repository on their own disk.
#   build.sh    needs mmdebstrap, and root
set -eu
here=$(cd "$(dirname "$0")" && pwd)
dir=$here/../../.lab/system
recipe=$(cat "$here/build.sh" "$here/testdata/offer.sh" | sha256sum)
if [ -f "$dir/recipe" ] && [ "$(cat "$dir/recipe")" = "$recipe" ]; then
  exit 0
fi
rm -rf --one-file-system "$dir"
mkdir -p "$dir"
dir=$(cd "$dir" && pwd -P)
root=$dir/root

sources=/etc/apt/sources.list.d/debian.sources
[ -f "$sources" ] || sources=http://deb.debian.org/debian
offered='nginx postgresql postgresql-contrib libpq-dev python3-psycopg2 haproxy ntpsec tcsh openrc'
# Python, its libraries and acl are there for Ansible.
# shellcheck disable=SC2016
mmdebstrap --variant=apt --quiet \
  --include=systemd-sysv,dbus,procps,openssh-server,sudo,iproute2,cron,locales,tzdata,lsb-release,gnupg,apt-utils,debconf-utils \
  --include=git,rsync,iptables,opendoas,python3-venv,python3-pip \
  --include=ca-certificates,curl,openssl,dnf,rpm,createrepo-c,python3,python3-apt,python3-debian,acl \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='force-unsafe-io' \
  --customize-hook='mkdir -p "$1/opt/debian/partial"' \
  --customize-hook="chroot \"\$1\" apt-get -qq --download-only -o Dir::Cache::Archives=/opt/debian install $offered" \
  bookworm "$root" "$sources"

chroot "$root" sh -ec 'cd /opt/debian; rm -r partial lock; apt-ftparchive packages . >Packages'
chroot "$root" sh <"$here/testdata/offer.sh"
rm -f "$root"/etc/apt/sources.list.d/* "$root"/etc/systemd/system/timers.target.wants/* "$root/usr/sbin/policy-rc.d"
echo 'deb [trusted=yes] file:/opt/debian ./' >"$root/etc/apt/sources.list"
echo 'APT::Install-Recommends "false";' >"$root/etc/apt/apt.conf.d/50recommends"
chroot "$root" apt-get -qq update
echo 0123456789abcdef0123456789abcdef >"$root/etc/machine-id"
printf 'search example.test\noptions timeout:1 attempts:1\n' >"$root/etc/resolv.conf"

ssh-keygen -q -t ed25519 -N '' -C lab -f "$dir/key"
chroot "$root" useradd --create-home --shell /bin/bash --password '*' ops
echo 'ops ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/ops"
for home in root home/ops; do
  install -D -m 600 "$dir/key.pub" "$root/$home/.ssh/authorized_keys"
done
chroot "$root" chown -R ops: /home/ops

echo "$recipe" >"$dir/recipe"

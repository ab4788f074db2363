#!/bin/sh
# Builds the Debian root that the tests of this folder boot as a container. It reaches no network, so it gets a repository on its own disk.
#   build.sh DIR    needs mmdebstrap, and root
set -eu
dir=$(mkdir -p "$1" && cd "$1" && pwd)
[ ! -d "$dir/root" ] || exit 0
root=$dir/root.new
rm -rf "$root"

sources=/etc/apt/sources.list.d/debian.sources
[ -f "$sources" ] || sources=http://deb.debian.org/debian
offered='nginx postgresql postgresql-contrib libpq-dev python3-psycopg2 haproxy ntpsec'
# Python and its libraries are there for Ansible.
# shellcheck disable=SC2016
mmdebstrap --variant=apt --quiet \
  --include=systemd-sysv,dbus,procps,openssh-server,sudo,iproute2,cron,locales,tzdata,lsb-release,gnupg,apt-utils,debconf-utils \
  --include=dnf,rpm,createrepo-c,python3,python3-apt,python3-debian \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='force-unsafe-io' \
  --customize-hook='mkdir -p "$1/opt/debian/partial"' \
  --customize-hook="chroot \"\$1\" apt-get -qq --download-only -o Dir::Cache::Archives=/opt/debian install $offered" \
  bookworm "$root" "$sources"

chroot "$root" sh -ec 'cd /opt/debian; rm -r partial lock; apt-ftparchive packages . >Packages'
chroot "$root" sh <"$(dirname "$0")/testdata/offer.sh"
rm -f "$root"/etc/apt/sources.list.d/* "$root"/etc/systemd/system/timers.target.wants/*
echo 'deb [trusted=yes] file:/opt/debian ./' >"$root/etc/apt/sources.list"
echo 'APT::Install-Recommends "false";' >"$root/etc/apt/apt.conf.d/50recommends"
chroot "$root" apt-get -qq update
echo 0123456789abcdef0123456789abcdef >"$root/etc/machine-id"
printf 'search example.test\noptions timeout:1 attempts:1\n' >"$root/etc/resolv.conf"
printf '127.0.0.1 localhost\n127.0.1.1 box.example.test box\n' >"$root/etc/hosts"
echo box >"$root/etc/hostname"
mv "$root" "$dir/root"

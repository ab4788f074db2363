#!/bin/sh
# Runs in the new root. Makes small packages in /opt/lab: a signed repository for apt, and one for dnf.
set -eu
mkdir -p /opt/lab/deb /opt/lab/rpm /tmp/offer
cd /tmp/offer

# deb NAME VERSION [FIELD]...
deb() {
  name=$1 version=$2
  shift 2
  rm -rf tree && mkdir -p tree/DEBIAN tree/etc
  printf '%s\n' "Package: $name" "Version: $version" 'Architecture: all' 'Maintainer: runner' 'Section: misc' \
    "$@" 'Description: for tests' >tree/DEBIAN/control
  echo "$version" >"tree/etc/$name.conf"
  echo "/etc/$name.conf" >tree/DEBIAN/conffiles
  printf '#!/bin/sh\n[ ! -x /usr/sbin/policy-rc.d ] || /usr/sbin/policy-rc.d || echo $? >/etc/lab-policy\n' >tree/DEBIAN/postinst
  chmod 755 tree/DEBIAN/postinst
  dpkg-deb -b tree "/opt/lab/deb/${name}_$version.deb" >/dev/null
}
for version in 1.0 2.0; do
  deb lab-app "$version" 'Depends: lab-lib' 'Recommends: lab-extra' 'Provides: lab-virtual'
  deb lab-tool "$version"
done
deb lab-lib 1.0
deb lab-extra 1.0

export GNUPGHOME=/tmp/offer/gpg
mkdir -m 700 gpg
gpg -q --batch --passphrase '' --quick-generate-key 'Lab <lab@example.test>' ed25519 sign never
gpg --export --armor >/opt/lab/key.asc
gpg --export >/opt/lab/key.gpg
(cd /opt/lab/deb && apt-ftparchive packages . >Packages && apt-ftparchive release . | gpg --clearsign >/tmp/offer/InRelease)
mv InRelease /opt/lab/deb
gpgconf --kill all

for package in lab-rpm:1 lab-rpm:2 lab-other:1; do
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\nProvides: %s-feature\n%%description\nd\n%%files\n' \
    "${package%:*}" "${package#*:}" "${package%:*}" >lab.spec
  rpmbuild -bb --quiet --define '_rpmdir /opt/lab/rpm' --define '_topdir /tmp/offer' lab.spec
done
createrepo_c -q /opt/lab/rpm
rm -rf /tmp/offer

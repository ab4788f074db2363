# shellcheck shell=sh disable=SC2154
# What is asked of a host for its facts. Each part is sent only when one of its facts is read, after this first one.
# The answer is sections that start with "<NUL>name<newline>". Any program may be missing.
exec 2>/dev/null
export LC_ALL=C
section() { printf '\0%s\n' "$1"; }
files() { section files; grep -aHs '' "$@"; }
links() { section links; ls -ld "$@"; }
exist() {
  section exist
  for path do [ ! -e "$path" ] || echo "$path"; done
}

## basics
files /etc/os-release /usr/lib/os-release /etc/debian_version /etc/redhat-release /etc/alpine-release /etc/resolv.conf \
  /var/lib/dbus/machine-id /etc/machine-id /proc/meminfo /proc/cmdline /proc/uptime /proc/loadavg /proc/1/comm \
  /proc/sys/crypto/fips_enabled /sys/fs/selinux/enforce /sys/fs/selinux/policyvers /etc/selinux/config /etc/ssh/ssh_host_*_key.pub
exist /sys/kernel/security/apparmor /run/systemd/system /run/ostree-booted /sbin/openrc /etc/init.d \
  /usr/bin/apt-get /usr/bin/dnf /usr/bin/dnf5 /usr/bin/microdnf /usr/bin/yum /usr/bin/zypper /usr/bin/pacman /sbin/apk /usr/bin/emerge \
  /lib*/libselinux.so.1 /usr/lib*/libselinux.so.1 /lib/*/libselinux.so.1
# shellcheck disable=SC3013
{
  [ ! /sbin/init -ef /lib/systemd/systemd ] || echo systemd-init
  [ ! /usr/bin/dnf -ef /usr/bin/dnf5 ] || echo dnf-is-dnf5
}
section uname; uname -snrvm
ids=$(id)
section id; echo "$ids"
ids=${ids#uid=}
section passwd; r_account passwd "${ids%%(*}"
section env; env "PATH=${PATH%:/usr/local/sbin:/usr/sbin:/sbin}"

## fqdn
name=$(uname -n)
section name; echo "$name"
section hosts
{ getent ahosts "$name" || getent hosts "$name"; } | { read -r address _ && getent hosts "$address"; }

## date
now=$(date '+%Y %s %z %Z %N')
section date; echo "$now"
section seasons
for month in 01 07; do date -d "${now%% *}-$month-15" '+%z %Z'; done

## processor
section cpuinfo
grep -E '^(processor|Processor|vendor_id|Vendor|model name|cpu|physical id|core id|cpu cores|siblings)[[:space:]]*:' /proc/cpuinfo
section flags; grep -m 1 ^flags /proc/cpuinfo
section nproc; nproc

## network
cd /sys/class/net && {
  files ./*/address ./*/mtu ./*/operstate ./*/type ./*/speed ./*/flags ./*/bridge/bridge_id ./*/bridge/stp_state \
    ./*/bonding/slaves ./*/bonding/mode ./*/bonding/miimon ./*/bonding/lacp_rate ./*/bonding/primary ./*/bonding/all_slaves_active \
    ./*/bonding_slave/perm_hwaddr
  links ./*/device ./*/device/driver/module
  exist ./*/brif/*
}
section addresses; ip -o addr show
# These ask the routing table, for the addresses that Ansible asks it for. No packet is sent.
section route4; ip -4 route get 8.8.8.8
section route6; ip -6 route get 2404:6800:400a:800::1012
section local; ip -4 route show table local; ip -6 route show table local

## machine
dmi=/sys/devices/virtual/dmi/id
files $dmi/bios_* $dmi/board_* $dmi/chassis_* $dmi/product_* $dmi/sys_vendor /proc/1/cgroup /run/systemd/container /proc/xen/capabilities
exist /proc/vz /proc/lve /proc/bc /.dockerenv /.dockerinit /proc/xen /dev/kvm
section container; tr '\0' '\n' </proc/1/environ | grep ^container=
section cpu; grep -m 1 '^model name' /proc/cpuinfo
section modules; grep -E '^(kvm|vboxdrv|virtio) ' /proc/modules

## mounts
files /proc/self/mounts /proc/self/mountinfo
section uuids; lsblk --list --noheadings --paths --output NAME,UUID --exclude 2
# A network file system whose server is gone would never answer.
limit=
! timeout 1 true || limit="timeout -s KILL $seconds"
section sizes
sizes() { $limit stat -f -c '%S %s %b %a %c %d %n' "$@"; }
sed 's/\\/\\0/g' /proc/self/mounts | {
  set --
  while read -r device point type _; do
    case $point in *\\*) point=$(printf %b "$point") ;; esac
    # Local disks share one process.
    case $type:$device in
      ext[234]:/* | xfs:/* | btrfs:/* | vfat:/* | squashfs:/*) set -- "$@" "$point" ;;
      *:/* | *:\\*) sizes "$point" ;;
    esac
  done
  [ $# = 0 ] || sizes "$@"
}

## devices
cd /sys/block && {
  files ./*/size ./*/removable ./*/dm/name ./*/*/start ./*/*/size ./*/device/vendor ./*/device/model ./*/device/serial ./*/device/sas_* \
    ./*/queue/rotational ./*/queue/scheduler ./*/queue/logical_block_size ./*/queue/discard_granularity ./*/queue/discard_max_hw_bytes
  exist ./*/holders/* ./*/*/holders/* ./*/slaves/*
  links ./* /dev/disk/by-id/* /dev/disk/by-uuid/* /dev/disk/by-label/*
}
section pci; lspci -D

## lvm
if [ "$(id -u)" = 0 ] && command -v vgs >/dev/null; then
  for report in vgs:vg_name,vg_size,vg_free,lv_count,pv_count lvs:lv_name,lv_size,vg_name pvs:pv_name,pv_size,pv_free,vg_name; do
    section "${report%:*}"; "${report%:*}" --noheadings --nosuffix --units g --separator , -o "${report#*:}"
  done
fi

## lsb
files /etc/lsb-release
section lsb; lsb_release -a

## programs
section bits; getconf LONG_BIT
section machine; uname -m
section systemd; [ ! -d /run/systemd/system ] || systemctl --version
section roots; stat -L -c '%d:%i' / /proc/1/root/.
section filesystem; stat -f -c %T /

## python
section python
for name in ${python:-python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3}; do
  ! "$name" -S -c 'import sys; print(*sys.version_info, sys.implementation.name, sys.executable); import _ssl; print("ssl")' || break
done

## local
for path in "$folder"/*.fact; do
  [ -e "$path" ] || { [ ! -L "$path" ] || section "dangling ${path##*/}"; continue; }
  section "fact ${path##*/}"
  if [ -x "$path" ]; then "$path"; else cat "$path"; fi || { set -- $?; section "failed ${path##*/}"; echo "$1"; }
done

#!/bin/sh
# Makes archives of the images that kubeadm and the role ask for, since nodes can pull none.
#   images.sh ROOT PROGRAMS OUT    ROOT is the nodes' root. PROGRAMS holds etcd/, coredns/ and kubernetes/VERSION/
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$1 programs=$2 out=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"

# All images share one layer: BusyBox, kube-proxy's tools, nginx for the local balancer, and their libraries.
make_base_layer() {
  base=$work/base
  mkdir "$base"
  mkdir -m 1777 "$base/tmp" "$base/run"
  tools='/usr/sbin/xtables-nft-multi /usr/sbin/conntrack /usr/sbin/nft /usr/sbin/nginx'
  # shellcheck disable=SC2086
  libraries=$(chroot "$root" ldd $tools | grep -o '/lib[^ ]*' | sort -u | tr '\n' ' ')
  chroot "$root" sh -c "tar -chP $tools $libraries /bin/busybox /etc/passwd /etc/group /etc/protocols /usr/lib/*/xtables \
    /usr/lib/nginx/modules /lib/*/libm.so.6 /lib/*/libresolv.so.2 /lib/*/libpthread.so.0 /lib/*/libdl.so.2 /lib/*/librt.so.1" |
    tar -x -C "$base" --transform 's|^/||'
  chroot "$base" /bin/busybox --install -s /bin
  for name in iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore; do
    ln -s xtables-nft-multi "$base/usr/sbin/$name"
  done
  install -m 644 "$here/image/Corefile" "$base/Corefile"
  install -D "$here/image/nginx.sh" "$base/usr/local/bin/nginx"
  install -D "$here/image/pause.sh" "$base/usr/local/bin/pause"
  tar -C "$base" -cf "$work/base.tar" .
}

digest() { sha256sum <"$work/$1" | cut -d' ' -f1; }

# image TAG SETTING PROGRAM... writes one archive. SETTING is a member of the image's configuration, in JSON.
image() {
  tag=$1 setting=$2
  shift 2
  rm -rf "$work/top"
  mkdir -p "$work/top/usr/local/bin"
  for program; do
    cp -L "$program" "$work/top/usr/local/bin/"
  done
  tar -C "$work/top" -cf "$work/top.tar" .
  cat >"$work/config.json" <<END
{"architecture": "amd64", "os": "linux", "config": {"Env": ["PATH=/usr/local/bin:/usr/sbin:/bin"], $setting},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(digest base.tar)", "sha256:$(digest top.tar)"]}}
END
  echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$tag\"], \"Layers\": [\"base.tar\", \"top.tar\"]}]" >"$work/manifest.json"
  tar -C "$work" -cf "$out/$(echo "$tag" | tr /: __).tar" manifest.json config.json base.tar top.tar
}

make_base_layer
for kubernetes in "$programs"/kubernetes/*; do
  version=v$(basename "$kubernetes")
  for tag in $("$kubernetes/bin/kubeadm" config images list --kubernetes-version "$version"); do
    name=$(basename "${tag%:*}")
    case $name in
      kube-*) image "$tag" "\"Cmd\": [\"$name\"]" "$kubernetes/bin/$name" ;;
      coredns) image "$tag" '"Entrypoint": ["sh", "-c", "exec coredns -conf /Corefile"]' "$programs/coredns/bin/coredns" ;;
      pause) image "$tag" '"Entrypoint": ["pause"]' ;;
    esac
  done
done

# kubeadm picks etcd's flags by the tag, so that has to be the true version.
etcd=$programs/etcd/usr/bin/etcd
etcd_version=$("$etcd" --version | sed -n 's/^etcd Version: //p')
image "registry.k8s.io/etcd:$etcd_version-0" '"Cmd": ["etcd"]' "$etcd" "${etcd}ctl" "${etcd}utl"
echo "$etcd_version-0" >"$out/etcd-tag"

nginx_tag=$(sed -n '/^variable "nginx_image_tag"/,/^}/s/ *default *= "\(.*\)"/\1/p' "$here"/../../../roles/kubeadm/variables/*.hcl)
image "docker.io/library/nginx:$nginx_tag" '"Cmd": ["nginx"]'
image docker.io/library/busybox:lab '"Cmd": ["pause"]'

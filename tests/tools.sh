#!/bin/sh
# Gets the programs that are not on PATH into .lab/, without root.
# Ansible and Helm judge runner's results, so their versions are fixed, and .lab/judges links to them for the front of PATH.
#   tools.sh demo | older | projects | test | bench | settings | lint | dist
set -eu
lab=$(cd "$(dirname "$0")/.." && pwd)/.lab
PATH=$PATH:/usr/sbin:$lab/tools/bin:$lab/debian/usr/bin:$lab/debian/bin:$lab/debian/usr/sbin

# Each entry is program=package.
conda="etcd=etcd kube-apiserver=kubernetes-server=1.34" debian="" system="go" judges=""
case $1 in
  test | bench)
    conda="$conda kubectl=kubernetes-client=1.34 kubeadm=kubernetes-node=1.34 sshd=openssh ssh-keygen=openssh"
    conda="$conda kube-controller-manager=kubernetes-server=1.34 nvim=nvim"
    # The package ansible holds the collections.
    judges="ansible-core=2.20.3 ansible=13.4.0 kubernetes-helm=4.2.0"
    debian="busybox=busybox-static docker-registry=docker-registry dash=dash getfattr=attr"
    [ "$1" = bench ] || system="$system buildah"
    ;;
  older)
    # It judges the templating before 2.19. Its answers are kept, so only recording them needs it, and the projects.
    [ -x "$lab/ansible-2.17/bin/ansible" ] ||
      micromamba create -q -y -p "$lab/ansible-2.17" --override-channels -c conda-forge ansible-core=2.17.6 python=3.12
    conda=""
    ;;
  projects)
    "$0" test
    "$0" older
    # What the plug-ins of public projects import. The older Ansible can use all but bcrypt.
    [ -d "$lab/plugin-libraries/conda-meta" ] ||
      micromamba create -q -y -p "$lab/plugin-libraries" --override-channels -c conda-forge python=3.14 netaddr jmespath passlib bcrypt pbr dnspython
    conda="" system="go busybox=busybox-static apt-ftparchive=apt-utils"
    ;;
  settings)
    conda="$conda kubectl=kubernetes-client=1.34 kubeadm=kubernetes-node=1.34"
    debian="containerd=containerd nginx=nginx nginx=libnginx-mod-stream"
    ;;
  dist) conda="syft=syft go-md2man=go-md2man" system="go dpkg-deb=dpkg rpmbuild=rpm" ;;
  lint) conda="golangci-lint=golangci-lint shellcheck=shellcheck" ;;
esac

missing() {
  for entry in "$@"; do
    command -v "${entry%%=*}" >/dev/null || printf '%s ' "${entry#*=}"
  done
}

# shellcheck disable=SC2086
{ system=$(missing $system) conda=$(missing $conda) debian=$(missing $debian); }
for judge in $judges; do
  ls "$lab/tools/conda-meta/${judge%=*}-${judge#*=}"-*.json >/dev/null 2>&1 || conda="$conda$judge "
done
if [ -n "$system" ]; then
  echo "Please install: $system(Go from https://go.dev/dl, the others from your distribution)." >&2
  exit 1
fi
if [ -n "$conda" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "These conda-forge packages are needed: $conda" >&2
    echo "Install micromamba (https://mamba.readthedocs.io), which then gets them. All but Ansible and Helm may be on PATH instead." >&2
    exit 1
  fi
  echo "Getting $conda"
  verb=create
  [ ! -d "$lab/tools/conda-meta" ] || verb=install
  # shellcheck disable=SC2086
  micromamba $verb -q -y -p "$lab/tools" --override-channels -c conda-forge $conda
fi
if [ -n "$judges" ]; then
  mkdir -p "$lab/judges"
  (cd "$lab/judges" && ln -sf ../tools/bin/ansible* ../tools/bin/helm .)
fi
if [ -n "$debian" ]; then
  echo "Getting $debian"
  mkdir -p "$lab/debian" && cd "$lab/debian"
  # shellcheck disable=SC2086
  apt-get download $debian || { echo "Please install: $debian" >&2; exit 1; }
  for package in ./*.deb; do dpkg-deb -x "$package" . && rm "$package"; done
fi

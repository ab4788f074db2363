#!/bin/sh
# Runs kubeadm init or join. What a failed one has left is reset at once, while it is certain to be ours, so that the next run can try again.
#   run-kubeadm.sh BIN_DIR CONFIG_DIR PKI_DIR COPY_OF_PKI MARKER ARGUMENT...
set -u
PATH=$1:$PATH:/usr/local/sbin:/usr/sbin:/sbin
config_dir=$2 pki=$3 copy=$4 marker=$5
shift 5

list_files() { find "$config_dir" "$pki" -type f 2>/dev/null | sort -u; }
kubelet_lines() { journalctl --unit kubelet --lines "$1" --output cat --no-pager --quiet 2>/dev/null | cut -c 1-400 | sed 's/^/kubelet: /'; }

# kubeadm reset also deletes the keys that the host was given beforehand, such as those of a backup.
undo() {
  kubeadm reset --force >/dev/null 2>&1
  mkdir -p "$pki" && cp -pR "$copy/." "$pki" && rm -r "$copy"
}

# kubeadm says nothing for minutes while it waits for a kubelet that cannot start, or cannot start a pod.
watch_kubelet() {
  seconds=0
  while sleep 1 && kill -0 $$ 2>/dev/null; do
    seconds=$((seconds + 1))
    [ "$seconds" -lt 30 ] || [ $((seconds % 15)) != 0 ] || kubelet_lines 3
  done
}

# kubeadm's etcd client reports each retry, twice a second, which would bury the kubelet's lines.
drop_retries() {
  while IFS= read -r line || [ -n "$line" ]; do
    case $line in *'"logger":"etcd-client"'*) ;; *) printf '%s\n' "$line" ;; esac
  done
}

# A copy is left only by an attempt that was cut off.
[ ! -d "$copy" ] || undo || exit
rm -rf "$copy.new" && mkdir -m 700 "$copy.new" || exit
[ ! -d "$pki" ] || cp -pR "$pki/." "$copy.new" || exit
mv "$copy.new" "$copy" || exit
before=$(list_files)

watch_kubelet >&2 &
watcher=$!
exec 7>&1
status=$({ { kubeadm "$@" 2>&1 >&7 8>&-; echo $? >&8; } | drop_retries >&2; } 8>&1)
kill "$watcher" 2>/dev/null

# The marker is written here, so that a cut connection cannot separate it from kubeadm.
if [ "$status" = 0 ]; then
  : >"$marker" && rm -r "$copy"
  exit
fi

# A kubeadm that has written nothing was stopped by its checks. What it found in its way is not ours to reset.
if [ "$(list_files)" = "$before" ]; then
  rm -r "$copy"
  exit "$status"
fi
last_lines=$(kubelet_lines 20)
undo
printf '%s\n' "$last_lines" >&2
exit "$status"

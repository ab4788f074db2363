#!/bin/sh
# Ends the programs of static pods, or waits for the kubelet to end them. It needs no API server and no container client.
#   processes.sh end|await CONFIG_DIR SECONDS PROGRAM...    where PROGRAM is the first 15 characters of its name
set -u
action=$1 dir=$2 left=$3
shift 3

# A pod of the cluster may run a program of the same name, but not with this host's credentials.
find_processes() {
  for process in /proc/[0-9]*; do
    read -r name <"$process/comm" || continue
    for program do
      [ "$name" = "$program" ] || continue
      # shellcheck disable=SC3013
      if grep -qF -- "=$dir/" "$process/cmdline" ||
        { [ "$name" = kube-vip ] && [ "$process/root/etc/kubernetes/admin.conf" -ef "$dir/admin.conf" ]; }; then
        echo "${process#/proc/}"
      fi
    done
  done
} 2>/dev/null

is_running() {
  read -r _ _ state _ <"/proc/$1/stat" && [ "$state" != Z ]
} 2>/dev/null

pids=$(find_processes "$@")
# shellcheck disable=SC2086
[ "$action" = await ] || [ -z "$pids" ] || kill $pids
for pid in $pids; do
  while is_running "$pid"; do
    left=$((left - 1))
    if [ "$left" -lt 0 ] && [ "$action" = end ]; then
      kill -s KILL "$pid"
    elif [ "$left" -lt 0 ]; then
      echo "The kubelet has not stopped $(cat "/proc/$pid/comm"). See that the kubelet runs, and run this again." >&2
      exit 1
    fi
    sleep 1
  done
done

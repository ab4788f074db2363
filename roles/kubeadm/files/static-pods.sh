#!/bin/sh
# Ends the programs of static pods. It needs no API server and no container client.
#   static-pods.sh restart BIN_DIR CONFIG_DIR [PROGRAM...]   ends them in good order, restarts the kubelet, and prints when
#   static-pods.sh kill BIN_DIR CONFIG_DIR PROGRAM...        ends them at once, and leaves the kubelet stopped
# A PROGRAM is the first 15 characters of its name. PID_FILE lets a later run wait for this script, and MARKER is removed at its end.
set -u
action=$1 dir=$3
PATH=$2:$PATH:/usr/local/sbin:/usr/sbin:/sbin
shift 3

# The kubelet must come back, also if runner is killed.
trap '' HUP PIPE
if [ -n "${PID_FILE-}" ]; then
  exec 9>"$PID_FILE"
  echo $$ >&9
fi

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

# end SECONDS PID...: asks the processes to end, and kills those that take longer.
end() {
  tenths=$(($1 * 10))
  shift
  [ $# = 0 ] || kill "$@" 2>/dev/null
  for pid do
    while is_running "$pid"; do
      [ "$tenths" -gt 0 ] || kill -s KILL "$pid" 2>/dev/null
      tenths=$((tenths - 1))
      sleep 0.1
    done
  done
}

# An API server refuses new requests at once, and then waits only for watches, unless it is told to serve on for a load balancer.
grace_period() {
  for pid do
    if grep -qF -- --shutdown-delay-duration "/proc/$pid/cmdline" 2>/dev/null; then
      echo 30
      return
    fi
  done
  echo 5
}

# A kubelet that sees a program end takes it for a crash, and waits ever longer before it starts it again.
if [ $# -gt 0 ]; then
  systemctl stop kubelet || exit
fi

if [ "$action" = kill ]; then
  while pids=$(find_processes "$@") && [ -n "$pids" ]; do
    # shellcheck disable=SC2086
    end 0 $pids
  done
  exit 0
fi

# An API server that has lost its etcd is slow to end, so etcd goes last.
clients='' etcd=''
for wanted do
  if [ "$wanted" = etcd ]; then
    etcd=$(find_processes etcd)
  else
    clients="$clients $(find_processes "$wanted")"
  fi
done
# shellcheck disable=SC2086
end "$(grace_period $clients)" $clients
# shellcheck disable=SC2086
end 20 $etcd

systemctl restart kubelet || exit
[ -z "${MARKER-}" ] || rm -f "$MARKER"
date +%s

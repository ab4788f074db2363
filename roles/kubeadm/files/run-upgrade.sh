#!/bin/sh
# Runs kubeadm upgrade. PID_FILE lets a later run wait for this script.
#   run-upgrade.sh BIN_DIR KUBELET_CONF COPY OWN_SERVER OTHER_SERVER ARGUMENT...
#
# An API server hangs while its etcd is replaced, and a kubelet that asks it starts the new etcd only half a minute later.
# So a kubelet that asks OWN_SERVER asks OTHER_SERVER meanwhile, if there is one. Its next restart ends that.
set -u
PATH=$1:$PATH:/usr/local/sbin:/usr/sbin:/sbin
conf=$2 copy=$3 own=$4 other=$5
shift 5

trap '' HUP PIPE
exec 9>"$PID_FILE"
echo $$ >&9

# A copy is left only by an attempt that was cut off.
[ ! -e "$copy" ] || mv "$copy" "$conf" || exit

if [ -z "$other" ] || ! grep -qF -e "server: https://$own" -e "server: https://127.0.0.1:" "$conf"; then
  exec kubeadm "$@"
fi

umask 077
sed "s|^\( *server: https://\).*|\1$other|" "$conf" >"$copy.new" && ln "$conf" "$copy" && mv "$copy.new" "$conf" || exit
umask 022
systemctl restart kubelet && kubeadm "$@"
status=$?
mv "$copy" "$conf" || exit
[ "$status" = 0 ] || systemctl restart kubelet
exit "$status"

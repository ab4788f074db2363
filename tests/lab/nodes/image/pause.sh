#!/bin/sh
# Before an upgrade, kubeadm runs pause -v as a Job, which has to end.
[ "$1" = -v ] || exec sleep 2147483647

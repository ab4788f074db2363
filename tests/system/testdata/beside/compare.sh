#!/bin/sh
# Gives the cases of cases.yml to Ansible on node1 and to runner on node2, and writes what came of them to node1.out and node2.out.
# Each case has args for the module, and may have a script that runs before it. See case.yml.
here=$(dirname "$0")
export ANSIBLE_PIPELINING=1 ANSIBLE_SSH_CONTROL_PATH_DIR="$PWD/cp" ANSIBLE_SSH_ARGS='-o ControlMaster=auto -o ControlPersist=5'
export ANSIBLE_SSH_CONTROL_PATH='%(directory)s/%%h'
cp "$here"/*.yml .
ansible-playbook -i hosts -l node1 -e @cases.yml -e ansible_python_interpreter=/usr/bin/python3 site.yml </dev/null >ansible.log 2>&1 &
ansible=$!
runner -i hosts -l node2 -e @cases.yml -e predicts=true site.yml
status=$?
wait $ansible || { cat ansible.log; exit 1; }
exit $status

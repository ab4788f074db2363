- hosts: boxes
  become: true
  roles: [linux-system-roles.journald]
  vars:
    journald_persistent: true

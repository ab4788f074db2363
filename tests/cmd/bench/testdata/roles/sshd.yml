- hosts: boxes
  become: true
  roles: [willshersystems.sshd]

- hosts: boxes
  become: true
  roles: [robertdebock.rsyslog]
  vars:
    bench_packages: rsyslog

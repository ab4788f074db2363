- hosts: boxes
  become: true
  roles: [geerlingguy.security]
  vars:
    bench_packages: fail2ban unattended-upgrades python3-systemd
    bench_prepare: touch /var/log/auth.log; apt-get -qq install python3-systemd

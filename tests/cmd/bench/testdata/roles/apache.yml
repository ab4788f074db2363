- hosts: boxes
  become: true
  roles: [geerlingguy.apache]
  vars:
    bench_packages: apache2 apache2-utils

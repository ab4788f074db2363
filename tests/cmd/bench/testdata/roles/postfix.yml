- hosts: boxes
  become: true
  roles: [oefenweb.postfix]
  vars:
    bench_packages: postfix mailutils libsasl2-2 sasl2-bin libsasl2-modules

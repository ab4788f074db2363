- hosts: boxes
  become: true
  roles: [devsec.hardening.os_hardening]
  vars:
    bench_packages: kmod libpam-passwdqc
    # A container has no kernel of its own.
    os_auditd_enabled: false
    os_sysctl_enabled: false
    os_mnt_dev_enabled: false
    os_mnt_dev_shm_enabled: false
    os_mnt_run_enabled: false

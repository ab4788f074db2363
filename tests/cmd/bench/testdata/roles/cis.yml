- hosts: boxes
  become: true
  roles: [DEBIAN12-CIS]
  vars:
    bench_packages: libpam-pwquality cracklib-runtime wamerican logrotate rsyslog kmod
    bench_prepare: for user in root ops; do echo $user:lab-password | chpasswd; done
    # These would send the journal to an address of the role's choosing.
    deb12cis_rule_6_1_2_1_1: false
    deb12cis_rule_6_1_2_1_2: false
    deb12cis_rule_6_1_2_1_3: false
    deb12cis_rule_6_1_2_1_4: false
    deb12cis_journal_upload_url: 127.0.0.1
    deb12cis_time_pool: []
    deb12cis_time_servers: []
    # These would load AppArmor's profiles, or ask for sudo's password.
    deb12cis_rule_1_3_1_1: false
    deb12cis_rule_5_2_4: false
    # A container has no kernel of its own.
    deb12cis_section4: false
    deb12cis_rule_3_2_1: false
    deb12cis_rule_3_2_2: false
    deb12cis_rule_3_2_3: false
    deb12cis_rule_3_2_4: false
  pre_tasks:
    - name: The role will choose its profile for containers
      assert: {that: ansible_facts.virtualization_type == 'container'}

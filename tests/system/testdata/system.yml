- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    see: systemctl is-enabled lab lab@a; systemctl is-active lab lab@a; true
  tasks:
    - {name: start, systemd: {name: lab, state: started, enabled: true, daemon_reload: true}, register: unit}
    - {name: start again, service: {name: lab, state: started, enabled: true}}
    - {name: instance, systemd_service: {name: lab@a, state: reloaded, enabled: true}}
    - {name: see started, shell: "echo {{ unit.status.ActiveState }} {{ unit.status.Type }}; {{ see }}"}
    - {name: mask, systemd: {name: lab, state: stopped, enabled: false, masked: true}}
    - {name: see masked, shell: "{{ see }}"}
    - {name: unmask, systemd: {name: lab, enabled: false, masked: false}}
    - {name: no such unit, service: {name: none, state: stopped}, register: missing}
    - {name: see unmasked, shell: "echo '{{ missing.msg }}'; {{ see }}"}
    - {name: alternative, community.general.alternatives: {name: lab, link: /usr/bin/lab, path: /bin/true, priority: 5}}
    - name: second alternative
      community.general.alternatives: {name: lab, path: /bin/false, state: present, subcommands: [{name: lab2, link: /usr/bin/lab2, path: /bin/ls}]}
    - {name: alternative by priority, community.general.alternatives: {name: lab, path: /bin/false, state: auto}}
    - {name: zone, community.general.timezone: {name: Asia/Tokyo}}
    - {name: zone again, community.general.timezone: {name: Asia/Tokyo}}
    - {name: locale, community.general.locale_gen: {name: de_DE}}
    - {name: locale again, community.general.locale_gen: {name: de_DE}}
    - name: pam
      community.general.pamd: {name: sshd, type: session, control: required, module_path: pam_limits.so, state: args_present, module_arguments: debug}
    - {name: keypair, community.crypto.openssh_keypair: {path: /root/id_lab, type: ecdsa, comment: lab}}
    - {name: keypair again, community.crypto.openssh_keypair: {path: /root/id_lab, type: ecdsa}}
    - {name: keypair differs, community.crypto.openssh_keypair: {path: /root/id_lab, type: ed25519, regenerate: fail}}
    - {name: group, group: {name: ann, gid: 2000}}
    - {name: user, user: {name: ann, groups: "sudo,ann", shell: /bin/bash, password: $6$x$y, generate_ssh_key: true, ssh_key_type: ed25519}}
    - {name: user changes, user: {name: ann, groups: adm, append: true, password_lock: true, expires: 2000000000}}
    - name: login key
      ansible.posix.authorized_key: {user: ann, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f a}
    - {name: job, cron: {name: n, job: "true", user: ann, special_time: daily, cron_file: lab}}
    - {name: parameter, ansible.posix.sysctl: {name: net.ipv4.ip_forward, value: 1, sysctl_file: /etc/sysctl.d/lab.conf}}
    - {name: mount, ansible.posix.mount: {path: /srv/a b, src: tmpfs, fstype: tmpfs, state: mounted}}
    - {name: host name, hostname: {name: other.example.test}}
    - name: see the rest
      shell: echo {{ ansible_hostname }}; hostname; id ann; cut -d' ' -f3- ~ann/.ssh/id*.pub; cat /proc/sys/net/ipv4/ip_forward; mountpoint '/srv/a b'

# A task whose name is in brackets is not timed. Those that always run a command come last, since each has the next one log in anew.
- hosts: boxes
  gather_facts: false
  become: true
  vars:
    url: http://127.0.0.1:8000
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
  tasks:
    - {name: (log in), stat: {path: /}}
    - {name: ping, ping: {}}
    - {name: setup, setup: {}}
    - {name: service_facts, service_facts: {}}
    - {name: package_facts, package_facts: {}}
    - {name: getent, getent: {database: passwd}}

    - {name: file, file: {path: /srv/folder, state: directory, mode: "0750", owner: ops}}
    - {name: copy, copy: {content: text, dest: /srv/copy, mode: "0644"}}
    - {name: template, template: {src: modules.j2, dest: /srv/template, mode: "0644"}}
    - {name: lineinfile, lineinfile: {path: /srv/lines, line: a=1, create: true}}
    - {name: blockinfile, blockinfile: {path: /srv/block, block: a, create: true}}
    - {name: replace, replace: {path: /srv/text, regexp: ^a, replace: b}}
    - {name: ini_file, community.general.ini_file: {path: /srv/ini, section: s, option: o, value: v}}
    - {name: assemble, assemble: {src: /srv/parts, dest: /srv/whole}}
    - {name: unarchive, unarchive: {src: /srv/parts.tar.gz, dest: /srv/unpacked, remote_src: true}}
    - {name: stat, stat: {path: /etc/services}}
    - {name: find, find: {paths: /etc/systemd, recurse: true}}
    - {name: slurp, slurp: {src: /etc/hosts}}
    - {name: fetch, fetch: {src: /etc/issue, dest: "{{ inventory_dir }}/fetched"}}
    - {name: synchronize, ansible.posix.synchronize: {src: modules.j2, dest: /srv/synchronized}}

    - {name: group, group: {name: team}}
    - {name: user, user: {name: ann, groups: team, shell: /bin/bash}}
    - {name: authorized_key, ansible.posix.authorized_key: {user: ann, key: "{{ key }}"}}
    - {name: known_hosts, known_hosts: {path: /srv/known_hosts, name: example.test, key: "example.test {{ key }}"}}
    - {name: openssh_keypair, community.crypto.openssh_keypair: {path: /root/id_lab, type: ed25519}}
    - {name: cron, cron: {name: job, job: "true", special_time: yearly}}
    - {name: service, service: {name: lab, state: started, enabled: true}}
    - {name: systemd_service, systemd_service: {name: lab2, state: started, enabled: true}}
    - {name: sysctl, ansible.posix.sysctl: {name: net.ipv4.ip_forward, value: 1, sysctl_file: /etc/sysctl.d/lab.conf}}
    - {name: mount, ansible.posix.mount: {path: /srv/mounted, src: tmpfs, fstype: tmpfs, state: mounted}}
    - {name: iptables, iptables: {chain: INPUT, protocol: tcp, destination_port: 8080, jump: ACCEPT}}
    - {name: hostname, hostname: {name: "{{ inventory_hostname }}.example.test"}}
    - {name: timezone, community.general.timezone: {name: Asia/Tokyo}}
    - {name: locale_gen, community.general.locale_gen: {name: de_DE}}
    - {name: alternatives, community.general.alternatives: {name: lab, link: /usr/bin/lab, path: /bin/true}}
    - name: pamd
      community.general.pamd: {name: cron, type: session, control: required, module_path: pam_limits.so, state: args_present, module_arguments: debug}

    - {name: apt_key, apt_key: {file: /opt/lab/key.asc}}
    - {name: apt_repository, apt_repository: {repo: "deb {{ url }}/deb ./"}}
    - {name: deb822_repository, deb822_repository: {name: lab, uris: file:/none, suites: ./, enabled: false}}
    - {name: apt, apt: {name: lab-app}}
    - {name: apt with latest, apt: {name: lab-tool, state: latest}}
    - {name: package, package: {name: lab-extra}}
    - {name: dpkg_selections, dpkg_selections: {name: lab-app, selection: hold}}
    - {name: debconf, debconf: {name: tzdata, question: tzdata/Areas, vtype: select, value: Europe}}
    - {name: yum_repository, yum_repository: {name: lab, description: Lab, baseurl: "file:///opt/lab/rpm", gpgcheck: false}}
    - {name: dnf, dnf: {name: lab-rpm, use_backend: dnf4, releasever: "9"}}
    - {name: rpm_key, rpm_key: {key: /opt/lab/key.asc}}
    - {name: pip, pip: {name: lab, extra_args: --no-index --find-links /srv/wheel, break_system_packages: true}}

    - {name: git, git: {repo: /srv/origin, dest: /srv/checkout, version: main}}
    - {name: get_url, get_url: {url: "{{ url }}/key.asc", dest: /srv/download}}
    - {name: uri, uri: {url: "{{ url }}/key.asc"}}
    - {name: wait_for, wait_for: {port: 8000}}
    - {name: wait_for_connection, wait_for_connection: {}}
    - {name: command with creates, command: {cmd: touch /srv/made, creates: /srv/made}}

    - {name: tempfile, tempfile: {}}
    - {name: command, command: "true"}
    - {name: shell, shell: "true"}
    - {name: script, script: modules.sh}
    - {name: raw, raw: "true"}
    - {name: apt with update_cache, apt: {name: lab-app, update_cache: true}}

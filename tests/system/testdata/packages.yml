- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    url: http://127.0.0.1:8000
    see: dpkg-query -W -f '${Package} ${Version} ${Status}\n' 'lab-*'; apt-mark showauto 'lab-*'; cat /etc/lab-policy; true
  tasks:
    - {name: key, apt_key: {url: "{{ url }}/key.asc"}}
    - {name: key again, apt_key: {file: /opt/lab/key.gpg}}
    - {name: keyring, apt_key: {file: /opt/lab/key.asc, keyring: /etc/apt/lab.gpg}}
    - {name: key goes, apt_key: {file: /opt/lab/key.asc, keyring: /etc/apt/lab.gpg, state: absent}}
    - {name: repository, apt_repository: {repo: "deb [arch=amd64]  {{ url }}/deb ./"}}
    - {name: repository again, apt_repository: {repo: "deb [arch=amd64] {{ url }}/deb ./", filename: other}}
    - {name: repository that is not there, apt_repository: {repo: "deb {{ url }}/none ./", filename: none, update_cache_retries: 1}}
    - {name: see sources, shell: "grep -r . /etc/apt/sources.list*"}
    - {name: fresh lists, apt: {cache_valid_time: 3600}}
    - {name: version, apt: {name: [lab-app=1.0, lab-tool=1.*], install_recommends: true, policy_rc_d: 101}}
    - {name: provided, apt: {name: "lab-virtual,lab-lib"}}
    - {name: unknown, apt: {name: lab.app}}
    - {name: too new, apt: {name: lab-tool>=3}}
    - {name: see installed, shell: "{{ see }}"}
    - {name: hold, dpkg_selections: {name: lab-app, selection: hold}}
    - {name: upgrade, apt: {upgrade: safe}}
    - {name: held, apt: {name: lab-app, state: latest}}
    - {name: held but allowed, package: {name: lab-app, state: latest, allow_change_held_packages: true}}
    - {name: downgrade, apt: {name: lab-tool=1.0}}
    - {name: older file, apt: {deb: "{{ url }}/deb/lab-tool_1.0.deb", allow_downgrade: true}}
    # apt keeps its cache if dpkg's status has the same size and second as before, and Ansible then sees the old version.
    - {name: drop the cache, shell: "rm -f /var/cache/apt/*.bin"}
    - {name: same file, apt: {deb: /opt/lab/deb/lab-tool_1.0.deb}}
    - {name: see upgraded, shell: "{{ see }}"}
    - {name: remove, apt: {name: lab-a*, state: absent, autoremove: true}}
    - {name: purge, apt: {name: [lab-app, lab-none], state: absent, purge: true}}
    - {name: nothing to autoremove, apt: {autoremove: true}}
    - {name: see removed, shell: "{{ see }}"}
    - {name: repository goes, apt_repository: {repo: "deb [arch=amd64] {{ url }}/deb ./", state: absent, update_cache: false}}
    - {name: deb822, deb822_repository: {name: Lab_1, uris: "{{ url }}/deb", suites: ./, signed_by: "{{ url }}/key.gpg", check_valid_until: false}}
    - {name: deb822 with its key, deb822_repository: {name: b, uris: file:/a, suites: [a, b], enabled: false, signed_by: "{{ lookup('file', '/opt/lab/key.asc') }}"}}
    - {name: answer, debconf: {name: locales, question: locales/locales_to_be_generated, vtype: multiselect, value: [b, a]}}
    - {name: answer again, debconf: {name: locales, question: locales/locales_to_be_generated, vtype: multiselect, value: [a, b]}}
    - {name: yum, yum_repository: {name: lab, description: Lab, baseurl: "file:///opt/lab/rpm", gpgcheck: false}}
    - {name: yum beside it, yum_repository: {name: two, file: lab, description: Two, baseurl: [file:///a, file:///b], enabled: false, exclude: [a, b]}}
    - {name: yum again, yum_repository: {name: lab, description: Lab, baseurl: "file:///opt/lab/rpm", gpgcheck: false}}
    - {name: rpm version, dnf: {name: lab-rpm-1, use_backend: dnf4, releasever: "9"}}
    - {name: rpm provided, dnf: {name: [lab-rpm-feature, lab-rpm >= 1], use_backend: dnf4, releasever: "9"}}
    - {name: rpm latest, dnf: {name: [lab-rpm, lab-other], state: latest, update_only: true, use_backend: dnf4, releasever: "9"}}
    - {name: rpm older, dnf: {name: lab-rpm-1, use_backend: dnf4, releasever: "9"}}
    - {name: rpm unsigned, dnf: {name: /opt/lab/rpm/noarch/lab-other-1-1.noarch.rpm, use_backend: dnf4, releasever: "9"}}
    - {name: rpm file, dnf: {name: /opt/lab/rpm/noarch/lab-other-1-1.noarch.rpm, disable_gpg_check: true, use_backend: dnf4, releasever: "9"}}
    - {name: rpm goes, dnf: {name: [lab-other, none], state: absent, use_backend: dnf4, releasever: "9"}}
    - {name: rpm facts, package_facts: {manager: rpm}}
    - {name: see rpms, shell: "rpm -qa; echo '{{ packages['lab-rpm'] | default('') | to_json(sort_keys=true) }}'"}

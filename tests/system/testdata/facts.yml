- hosts: all
  gather_facts: false
  tasks:
    - {name: all, setup: }
    - {name: filter, setup: {filter: [ansible_eth0*, kernel]}}
    - {name: subset, setup: {gather_subset: ["!all", "!min", virtual]}}
    - {name: packages, package_facts: }
    - {name: services, service_facts: }
    - {name: accounts, getent: {database: passwd}}
    - {name: no host, getent: {database: group, key: none, fail_key: false}}

- hosts: all
  become: true
  vars:
    nginx_remove_default_vhost: true
    nginx_vhosts:
      - {listen: "8080", server_name: example.test, root: /var/www/html}
    haproxy_frontend_port: 8081
    haproxy_backend_servers:
      - {name: web, address: "127.0.0.1:8080"}
    ntp_timezone: Europe/Paris
    ntp_manage_config: true
  roles:
    - geerlingguy.nginx
    - geerlingguy.postgresql
    - geerlingguy.haproxy
    - geerlingguy.ntp
    - ssh_hardening

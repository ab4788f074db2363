- hosts: boxes
  become: true
  roles: [geerlingguy.php]
  vars:
    bench_packages: >-
      libpcre3-dev php8.2-common php8.2-cli php8.2-dev php8.2-fpm php8.2-gd php8.2-curl php8.2-imap php8.2-opcache php8.2-xml
      php8.2-mbstring php8.2-apcu php8.2-sqlite3
    php_enable_webserver: false

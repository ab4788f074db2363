- hosts: boxes
  become: true
  roles: [geerlingguy.mysql]
  vars:
    bench_packages: default-mysql-server python3-mysqldb python3-pymysql
    mysql_databases: [{name: shop}, {name: blog}]
    mysql_users:
      - {name: shop, password: first-secret, priv: 'shop.*:ALL'}
      - {name: blog, password: second-secret, priv: 'blog.*:ALL'}

error_log stderr notice;
worker_processes 1;
worker_rlimit_nofile 16384;
worker_shutdown_timeout 10m;

events {
  worker_connections 8192;
}

stream {
  upstream api {
    least_conn;
{% for server in local.api_servers %}
    server {{ server }};
{% endfor %}
  }

  server {
    listen 127.0.0.1:{{ kube_apiserver_port }};
    proxy_pass api;
    proxy_connect_timeout 1s;
    proxy_timeout 10m;
    proxy_socket_keepalive on;
  }
}

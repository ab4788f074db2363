#!/bin/sh
# Takes -c FILE -g DIRECTIVES. Debian's nginx has stream as a module, where upstream's image has it built in.
exec /usr/sbin/nginx -e stderr -c "$2" -g "load_module /usr/lib/nginx/modules/ngx_stream_module.so; $4"

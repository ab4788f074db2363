# shellcheck shell=sh disable=SC2016
# The shell code that turns a shell into a connection, for a host whose sshd does not forward one.

# r_relay HOST PORT, or r_relay SOCKET '': one frame with the process id, whose status is 1 if the host has no program for this.
# Then comes the line "connected" and the server's data, or else why there is no connection.
r_relay() {
  # With the socket as file 3, this copies both ways until either side closes.
  # BusyBox's cat would wait for data inside sendfile, which locks the pipe and so stops all of sshd.
  r_pump='exec 2>/dev/null 4<&0 5>&-; echo connected; { dd bs=32768 <&4 >&3 && kill $$; } >/dev/null & exec dd bs=32768 <&3'
  if [ -n "$2" ] && command -v bash >/dev/null; then
    set -- bash -c 'exec 3<>"/dev/tcp/$1/$2" && eval "$3"' bash "$1" "$2" "$r_pump"
  elif [ -n "$2" ] && r_runs_programs nc; then
    set -- nc "$1" "$2" -e sh -c "exec 3<&0 <&4 >&5; $r_pump"
  elif [ -n "$2" ] && r_runs_programs busybox nc; then
    set -- busybox nc "$1" "$2" -e sh -c "exec 3<&0 <&4 >&5; $r_pump"
  elif python3 -I -c 'import socket' 2>/dev/null; then
    set -- python3 -I -c '
import os, socket, sys
address, port, pump = sys.argv[1:]
try:
    if port:
        server = socket.create_connection((address, port))
    else:
        server = socket.socket(socket.AF_UNIX)
        server.connect(address)
except OSError as error:
    sys.exit(error)
os.dup2(server.fileno(), 3)
os.set_inheritable(3, True)
os.execvp("sh", ["sh", "-c", pump])' "$1" "$2" "$r_pump"
  else
    r_mark 1
    return
  fi
  printf %s $$
  r_mark
  exec "$@" 2>&1 4<&0 5>&1
}

# r_runs_programs NC...: whether this is an nc that can hand its socket to a program, as BusyBox's can.
r_runs_programs() {
  case $("$@" --help 2>&1 </dev/null) in *'-e PROG'*) return 0 ;; esac
  return 1
}

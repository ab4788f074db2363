# shellcheck shell=sh disable=SC2154
# The shell code that runs a command. Its two outputs are pipes of its own, which this user may open again by name.
# Two relays copy them to the shell's. Marks among the output tell how far the command has got.

r_say() { printf '\001%s %s\n' "$r_id" "$1"; }

# r_run ID FOLDER STDIN EXTRA-PATH FILE [NAME=VALUE]... -- COMMAND...
# FILE is the content of a private file that lasts as long as the command, where ID stands for its path.
r_run() {
  r_id=$1 r_dir=$2 r_stdin=$3 r_extra_path=$4 r_content=$5
  shift 5
  r_say begin
  r_say begin >&2
  {
    r_feed | {
      exec 4>&1
      r_supervise "$@" | { exec >&3; r_relay; }
    } | { exec >&2; r_relay; }
  } 3>&1
}

# r_feed gives the command its input, and then waits for a line that says that both relays have ended.
# If the input is closed instead, a daemon holds the pipes or the connection is gone, and the shell must not wait for them.
r_feed() {
  exec 2>/dev/null 3>&-
  trap '' PIPE
  printf '%b' "$r_stdin"
  exec >&-
  read -r r_word <&9 || kill $$
}

# r_relay goes on reading when nobody listens any more, so that no writer dies of SIGPIPE.
r_relay() {
  exec 2>/dev/null 3>&- 4>&- 9<&-
  trap '' PIPE
  if cat; then
    r_say closed
  else
    r_say lost
    exec cat >/dev/null
  fi
}

# The exit status goes through both pipes, so it arrives after all that the command wrote.
r_supervise() {
  exec 2>/dev/null 3>&- 9<&-
  r_tmp=
  case $* in *"$r_id"*)
    r_put_file || { r_say no-file; return; }
    for r_word do
      shift
      [ "$r_word" != "$r_id" ] || r_word=$r_tmp
      set -- "$@" "$r_word"
    done
  esac
  (r_exec "$@")
  r_status=$?
  [ -z "$r_tmp" ] || rm -f "$r_tmp"
  r_say "exit $r_status"
  r_say "exit $r_status" >&4
}

# r_put_file writes the command's file into the first folder that has room.
r_put_file() {
  for r_path in "${TMPDIR:-/tmp}" /dev/shm /var/tmp "${HOME:-/tmp}"; do
    r_tmp=$r_path/.runner-$r_id
    (umask 077; set -C; printf '%b' "$r_content" >"$r_tmp" && chmod 700 "$r_tmp") && return
    rm -f "$r_tmp"
  done
  return 1
}

# r_which PROGRAM: sets r_found to its path, or to nothing, with no subshell.
r_which() {
  r_path=$PATH:
  while [ -n "$r_path" ]; do
    r_found=${r_path%%:*}/$1 r_path=${r_path#*:}
    case $r_found in /*) [ ! -x "$r_found" ] || return 0 ;; esac
  done
  r_found=
}

# The command's process id also names its process group.
r_exec() {
  exec 2>&4 4>&-
  [ -z "$r_dir" ] || cd -P "$r_dir" || { r_say no-folder; exit 1; }
  r_which setsid
  r_setsid=$r_found
  r_which sh
  PATH=$r_login_path
  while [ "$1" != -- ]; do
    export "${1?}"
    shift
  done
  shift
  PATH=$PATH$r_extra_path
  # shellcheck disable=SC2016
  exec ${r_setsid:+"$r_setsid"} "${r_found:-sh}" -c 'printf "\001%s pid %s\n" "$1" $$; shift; exec "$@"' sh "$r_id" "$@"
}

r_stop() {
  kill -s TERM -- "-$1" || kill -s TERM "$1" || return
  for r_status in 1 2 3 4 5 6 7 8 9 10; do
    kill -s 0 -- "-$1" || kill -s 0 "$1" || return
    sleep 0.2 || sleep 1
  done
  kill -s KILL -- "-$1" || kill -s KILL "$1"
} 2>/dev/null

# shellcheck shell=sh
# The shell code that looks at a host and runs commands there. Decisions are made in Go.
# A reply is a series of frames: some output, then a line with the request's nonce and a status.
unset r_nonce r_tmp r_path r_dir r_error r_status r_stdin r_id r_limit r_content r_word
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin

r_mark() { printf '\n%s %s\n' "$r_nonce" "${1-0}"; }

r_begin() {
  r_nonce=$1
  r_mark
}

# The boot id tells one running kernel from another. It is left out where a disk may be shared with other kernels.
r_hello() {
  umask
  r_id=
  [ -d /sys/fs/gfs2 ] || [ -d /sys/fs/ocfs2 ] || [ ! -r /proc/sys/kernel/random/boot_id ] || read -r r_id </proc/sys/kernel/random/boot_id
  printf '%s\n%s\n%s' "$$" "$r_id" "${HOME-}"
  r_mark
}

# One character for each path (if it is there, what this user may do as an octal digit; - missing;
# ! hidden by a folder's mode), then a line for each that is there.
r_stat() {
  for r_path do
    shift
    if [ -e "$r_path" ] || [ -L "$r_path" ]; then
      r_status=0
      [ ! -r "$r_path" ] || r_status=4
      [ ! -w "$r_path" ] || r_status=$((r_status + 2))
      [ ! -x "$r_path" ] || r_status=$((r_status + 1))
      printf %s $r_status
      set -- "$@" "$r_path"
      continue
    fi
    while [ ! -e "$r_path" ] && [ "${r_path%/*}" != "$r_path" ]; do r_path=${r_path%/*}; done
    if [ -d "$r_path" ] && [ ! -x "$r_path" ]; then printf '!'; else printf '%s' -; fi
  done
  echo
  [ $# = 0 ] || stat -c '%f:%u:%g:%s:%Y:%X:%Z:%i:%h:%d:%U:%G:%b:%o' "$@" 2>&1
  r_mark $?
  for r_path do
    [ ! -L "$r_path" ] || { readlink "$r_path"; r_mark $?; }
  done
  r_mark -1
}

# r_sum PROGRAM PATH...: like r_stat, with + for the regular files that can be read.
r_sum() {
  r_error=$1
  shift
  for r_path do
    shift
    if [ -f "$r_path" ] && [ -r "$r_path" ]; then
      printf +
      set -- "$@" "$r_path"
    else
      printf '%s' -
    fi
  done
  echo
  [ $# = 0 ] || "$r_error" "$@" 2>&1
  r_mark $?
}

# r_read PATH LIMIT
r_read() {
  [ ! -f "$1" ] || head -c "$2" "$1" 2>&1
  r_mark $?
}

# r_query COMMAND...: for commands that only read. Two frames: output, then errors.
r_query() {
  { r_error=$(LC_ALL=C "$@" 2>&1 >&3 3>&-); } 3>&1
  r_mark $?
  printf '%s' "$r_error"
  r_mark
}

# r_glob PATTERN: succeeds when something has that name, or matches it.
r_glob() (
  IFS=
  # shellcheck disable=SC2086
  for r_path in "$1" $1; do
    [ ! -e "$r_path" ] || exit 0
  done
  exit 1
)

# r_list FOLDER: its entries, each followed by NUL.
r_list() {
  for r_path in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -e "$r_path" ] || [ -L "$r_path" ]; then printf '%s\0' "${r_path##*/}"; fi
  done
  [ ! -d "$1" ] || [ -r "$1" ]
}

# Output goes to files that are unlinked at once, so a daemon that keeps them open holds nothing up.
r_capture() {
  for r_dir in "${TMPDIR:-/tmp}" /dev/shm /var/tmp "${HOME-}"; do
    if [ ! -d "$r_dir" ] || [ ! -w "$r_dir" ]; then continue; fi
    r_path=$r_dir/.runner-$1
    r_status=$(umask)
    umask 077
    set -C
    # shellcheck disable=SC2094
    command exec 4>"$r_path.out" 5<"$r_path.out" 6>"$r_path.err" 7<"$r_path.err"
    r_error=$?
    set +C
    umask "$r_status"
    rm -f "$r_path.out" "$r_path.err"
    [ "$r_error" != 0 ] || return 0
  done
  echo 'no folder for temporary files can be written: set TMPDIR'
  return 1
}

# r_watch LIMIT: speaks up when the captured output reaches the limit, before it fills the disk.
# It never ends before it is told to while the shell lives, so its process id cannot have gone to another.
r_watch() {
  trap 'kill $!; wait; exit' TERM
  trap '' PIPE
  r_path=0.25 r_word=
  while kill -s 0 $$; do
    sleep $r_path >/dev/null &
    wait $! || sleep 1
    r_error=$(stat -L -c %s /proc/self/fd/5 /proc/self/fd/7)
    # While the output does not grow, looking less often spares a slow host's CPU.
    if [ "$r_error" != "$r_word" ]; then r_path=0.25; elif [ $r_path = 0.25 ]; then r_path=1; else r_path=2; fi
    r_word=$r_error
    for r_status in $r_error; do
      [ "$r_status" -lt "$1" ] || echo full
    done
  done
} 2>/dev/null

# r_run ID LIMIT FOLDER STDIN FILE [NAME=VALUE]... -- COMMAND...
# FILE is the content of a private file that lasts as long as the command, where ID stands for its path.
# Three frames: the process id, which also names its process group; output; errors.
r_run() {
  r_supervise "$@" || { echo 'the shell that ran the command was killed'; r_mark -1; r_mark; r_mark; }
}

r_supervise() (
  r_capture "$1" || { r_mark -1; exit; }
  r_id=$1 r_limit=$2 r_dir=$3 r_stdin=$4 r_content=$5 r_tmp=
  shift 5
  case $* in *"$r_id"*)
    r_tmp=$r_path
    (umask 077; set -C; r_text "$r_content" && chmod 700 "$r_tmp") 2>&1 || { rm -f "$r_tmp"; r_mark -1; exit; }
    for r_word do
      shift
      [ "$r_word" != "$r_id" ] || r_word=$r_tmp
      set -- "$@" "$r_word"
    done
  esac
  r_watch "$r_limit" &
  printf '%b' "$r_stdin" 2>/dev/null | (
    [ -z "$r_dir" ] || cd "$r_dir" || exit
    r_path=$(command -v sh) r_error=$(command -v setsid)
    while [ "$1" != -- ]; do
      export "${1?}"
      shift
    done
    shift
    # shellcheck disable=SC2016
    exec ${r_error:+"$r_error"} "$r_path" -c 'echo $$ >&3; exec 3>&-; exec "$@"' sh "$@"
  ) 3>&1 >&4 2>&6 4>&- 5<&- 6>&- 7<&-
  r_status=$?
  [ -z "$r_tmp" ] || rm -f "$r_tmp"
  { kill -s 0 $$ && kill $!; wait $!; } 2>/dev/null
  r_mark $r_status
  head -c "$r_limit" <&5
  r_mark
  head -c "$r_limit" <&7
  r_mark
)

r_stop() {
  kill -s TERM -- "-$1" || kill -s TERM "$1" || return
  for r_status in 1 2 3 4 5 6 7 8 9 10; do
    kill -s 0 -- "-$1" || kill -s 0 "$1" || return
    sleep 0.2 || sleep 1
  done
  kill -s KILL -- "-$1" || kill -s KILL "$1"
} 2>/dev/null

# r_account passwd|group NAME-OR-ID: its line.
r_account() {
  getent "$1" "$2" 2>/dev/null || while IFS=: read -r r_word r_content r_id r_status; do
    case $2 in "$r_word" | "$r_id") echo "$r_word:$r_content:$r_id:$r_status"; break ;; esac
  done <"/etc/$1"
}

# r_whoami: the ids and names that a new file gets, and then the working folder.
r_whoami() { echo "$(id -u):$(id -g):$(id -un):$(id -gn)"; pwd -P; }

# The package and service managers, and the account tools, that this host has.
r_managers() {
  [ ! -d /run/systemd/system ] || echo systemd
  for r_path in apt-get dnf apk rc-service update-rc.d useradd; do
    ! command -v "$r_path" >/dev/null || echo "$r_path"
  done
}

# shellcheck shell=sh
# The shell code that looks at a host. Decisions are made in Go.
# A reply is a series of frames: some output, then a line with the request's nonce and a status.
unset r_nonce r_tmp r_path r_dir r_error r_status r_stdin r_id r_content r_word r_found r_setsid r_sbin r_login_path r_extra_path
unset r_login_locale

# Modules find their programs in sbin too. The user's own commands get the login's PATH back.
r_login_path=$PATH
r_login_locale=${LC_ALL+LC_ALL=$LC_ALL}
r_sbin=:/usr/local/sbin:/usr/sbin:/sbin
PATH=$PATH$r_sbin

# After sudo, the working folder may be closed to this user.
if [ ! -r "$PWD" ]; then
  for r_dir in "${HOME-}" "${TMPDIR:-/tmp}" /; do
    if [ -r "$r_dir" ] && cd "$r_dir" 2>/dev/null; then break; fi
  done
  unset OLDPWD
fi

r_mark() { printf '\n%s %s\n' "$r_nonce" "${1-0}"; }

r_begin() {
  r_nonce=$1
  hash -r 2>/dev/null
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

# r_environment: the login's variables, each followed by NUL. It runs in r_query, whose locale is not the login's.
r_environment() { env -0 -u LC_ALL ${r_login_locale:+"$r_login_locale"} "PATH=$r_login_path"; }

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

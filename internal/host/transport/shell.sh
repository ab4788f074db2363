# shellcheck shell=sh
# The shell code that looks at a host. Decisions are made in Go.
# A reply is a series of frames: some output, then a line with the request's nonce and a status.
unset r_nonce r_tmp r_path r_dir r_error r_status r_stdin r_id r_content r_word r_found r_setsid r_sbin r_login_path r_extra_path
unset r_login_locale r_kept r_count r_large r_algorithm r_digest r_cache r_fills_cache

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
  r_nonce=$1 r_large=''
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

# r_keep notes that argument number r_count is among those that eval "set -- $r_kept" will keep.
# Adding to "$@" itself would copy the whole list each time.
r_keep() { r_kept="$r_kept \"\${$r_count}\""; }

# One character for each path (if it is there, what this user may do as an octal digit; - missing;
# ! hidden by a folder's mode), then a line for each that is there. It sets r_large if a file has a million bytes or more.
r_stat() {
  r_found='' r_kept='' r_count=0 r_content=''
  for r_path do
    r_count=$((r_count + 1))
    if [ -r "$r_path" ]; then
      r_status=4
    elif [ -e "$r_path" ] || [ -L "$r_path" ]; then
      r_status=0
    else
      while [ ! -e "$r_path" ] && [ "${r_path%/*}" != "$r_path" ]; do r_path=${r_path%/*}; done
      if [ -d "$r_path" ] && [ ! -x "$r_path" ]; then r_found=$r_found!; else r_found=$r_found-; fi
      continue
    fi
    [ ! -w "$r_path" ] || r_status=$((r_status + 2))
    [ ! -x "$r_path" ] || r_status=$((r_status + 1))
    r_found=$r_found$r_status
    r_keep
  done
  eval "set -- $r_kept"
  [ $# = 0 ] || r_content=$(stat -c 'x%f:%u:%g:%sB:%Y:%X:%Z:%i:%h:%d:%U:%G:%b:%o' "$@" 2>&1)
  r_status=$?
  printf '%s\n%s\n%s %s\n' "$r_found" "$r_content" "$r_nonce" $r_status
  case $r_content in *[0-9][0-9][0-9][0-9][0-9][0-9][0-9]B:*) r_large=yes ;; esac
  case $r_content in *xa???:*) r_targets "$@" ;; *) r_mark ;; esac
}

# r_targets PATH...: where the links among them point, each followed by NUL. If one readlink cannot do all, a second frame follows.
r_targets() {
  r_kept='' r_count=0
  for r_path do
    r_count=$((r_count + 1))
    [ ! -L "$r_path" ] || r_keep
  done
  eval "set -- $r_kept"
  if [ $# -gt 1 ]; then
    if readlink -z "$@" 2>/dev/null; then r_mark; return; fi
    r_mark 1
  fi
  for r_path do
    readlink -n "$r_path" 2>/dev/null
    printf '\0'
  done
  r_mark
}

# r_sum ALGORITHM PATH...: like r_stat, with + for the regular files that can be read.
r_sum() {
  r_algorithm=$1 r_found='' r_kept='' r_count=0 r_content=''
  shift
  for r_path do
    r_count=$((r_count + 1))
    if [ -f "$r_path" ] && [ -r "$r_path" ]; then
      r_found=$r_found+
      r_keep
    else
      r_found=$r_found-
    fi
  done
  eval "set -- $r_kept"
  [ $# = 0 ] || r_content=$(${r_large:+r_sum_with_cache} "${r_algorithm}sum" "$@" 2>&1)
  printf '%s\n%s\n%s %s\n' "$r_found" "$r_content" "$r_nonce" $?
}

# r_stat_all PATH...: r_stat's lines without the owners' names, for paths that are likely all there.
r_stat_all() {
  stat -c 'x%f:%u:%g:%sB:%Y:%X:%Z:%i:%h:%d:::%b:%o' "$@" 2>&1
  r_mark $?
}

# r_sum_all ALGORITHM PATH...: r_sum's lines, for regular files that can likely all be read.
r_sum_all() {
  r_algorithm=$1
  shift
  r_content=$(openssl dgst "-$r_algorithm" -r "$@" 2>/dev/null) || r_content=$("${r_algorithm}sum" "$@" 2>&1)
  printf '%s\n\n%s %s\n' "$r_content" "$r_nonce" $?
}

# r_digest ALGORITHM FILE: sets r_digest, for a large file. OpenSSL uses the processor's own instructions, and coreutils may not.
r_digest() {
  r_digest=$(openssl dgst "-$1" -r <"$2" 2>/dev/null) || r_digest=$("${1}sum" <"$2") || return
  r_digest=${r_digest%% *}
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

# r_list FOLDER: its entries, each followed by NUL, and perhaps after the folder's path.
r_list() {
  if [ -x "$1" ]; then
    r_matches "$1"/*
    r_matches "$1"/.[!.]*
    r_matches "$1"/..?*
  fi
  [ ! -d "$1" ] || [ -r "$1" ]
}

# r_matches PATH...: prints what a pattern has matched, if anything. Of very many it prints only the names, which take less room.
r_matches() {
  if [ $# -gt 10000 ]; then
    for r_path do printf '%s\0' "${r_path##*/}"; done
  elif [ $# -gt 1 ] || [ -e "$1" ] || [ -L "$1" ]; then
    printf '%s\0' "$@"
  fi
}

# r_account passwd|group NAME-OR-ID: its line.
r_account() {
  getent "$1" "$2" 2>/dev/null || while IFS=: read -r r_word r_content r_id r_status; do
    case $2 in "$r_word" | "$r_id") echo "$r_word:$r_content:$r_id:$r_status"; break ;; esac
  done <"/etc/$1"
}

# r_whoami: the ids and names that a new file gets, and then the working folder.
r_whoami() {
  r_word=$(id)
  r_word=${r_word%% groups=*}
  r_word=${r_word%% context=*}
  r_id=${r_word%% gid=*} r_word=${r_word#* gid=}
  r_id=${r_id#uid=}
  r_id=${r_id%)} r_word=${r_word%)}
  printf '%s:%s:%s:%s\n' "${r_id%%(*}" "${r_word%%(*}" "${r_id#*(}" "${r_word#*(}"
  pwd -P
}

# The package and service managers, and the account tools, that this host has.
r_managers() {
  [ ! -d /run/systemd/system ] || echo systemd
  for r_path in apt-get dnf apk rc-service update-rc.d useradd; do
    ! command -v "$r_path" >/dev/null || echo "$r_path"
  done
}

# shellcheck shell=sh
# The shell code that changes files. These functions run in a subshell, joined by &&.

# r_prepare: what a change makes for itself is private, never replaces a file, and goes when the change ends.
r_prepare() {
  r_tmp='' r_locked=''
  trap '[ -z "$r_tmp$r_locked" ] || rm -f ${r_tmp:+"$r_tmp"} ${r_locked:+"$r_locked"}' EXIT
  trap 'exit 1' HUP INT PIPE TERM
  trap '' XFSZ
  umask 077
  set -C
}

# r_is_left PATH: it is there, and the process whose id ends its name is not.
r_is_left() { [ -e "$1" ] && ! kill -s 0 "${1##*.}" 2>/dev/null && [ ! -d "/proc/${1##*.}" ]; }

# r_stage PREFIX: opens a private file beside the target, and clears those of runs that died.
r_stage() {
  for r_path in "$1".*; do
    ! r_is_left "$r_path" || rm -f "$r_path"
  done
  r_tmp=$1.$$
}

# r_clear_folders PREFIX...: clears the private folders of runs that died. On a shared disk one may be alive on another host,
# so it loses its name first, and that run cannot put a part of it in place.
r_clear_folders() {
  for r_word do
    for r_path in "$r_word".*; do
      ! r_is_left "$r_path" || { mv "$r_path" "$r_path.$$" && rm -rf "$r_path.$$"; } || :
    done
  done
}

# r_absent PATH...: none of them is there.
r_absent() {
  for r_path do
    if [ -e "$r_path" ] || [ -L "$r_path" ]; then return 1; fi
  done
}

r_text() { printf '%b' "$1" >"$r_tmp" || { echo 'the disk may be full or read-only'; return 1; }; }

r_copy() { cat "$1" >"$r_tmp"; }

# r_receive SHA256: takes the rest of standard input.
r_receive() {
  cat >"$r_tmp" || return
  r_digest sha256 "$r_tmp" || return
  # shellcheck disable=SC2154
  [ "$r_digest" = "$1" ] || { echo 'the content changed or was cut short on its way'; return 1; }
}

# r_sync TARGET: has the new content on the disk before it replaces TARGET. Some hosts' sync would flush every disk.
r_sync() {
  [ -e "$1" ] || return 0
  r_error=$(dd if=/dev/null conv=fsync 2>&1 >>"$r_tmp") || { echo "$r_error"; return 1; }
}

# r_lock FILE: waits for the other runs that edit the same file. Not every host has flock, so the lock is a file of its own.
# It is held only for a checksum and a rename, so a holder that stays for 10 seconds has died.
r_lock() {
  r_holder='' r_waits=0
  until { true >"$1"; } 2>/dev/null; do
    r_word=
    if [ -f "$1" ]; then
      { read -r r_word <"$1"; } 2>/dev/null
    else
      # Either the lock has just gone, or it cannot be made, and then the shell says why.
      r_error=$({ true >"$1"; } 2>&1) && break
      [ "$r_waits" -lt 20 ] || [ -f "$1" ] || { echo "$r_error"; return 1; }
    fi
    [ "$r_word" = "$r_holder" ] || r_holder=$r_word r_waits=0
    r_waits=$((r_waits + 1))
    if [ $r_waits -gt 500 ]; then
      rm -f "$1" || return
      r_waits=0
    fi
    sleep 0.02 2>/dev/null || { sleep 1; r_waits=$((r_waits + 50)); }
  done
  r_locked=$1
  echo "$$ ${r_nonce-}" >>"$1" 2>/dev/null || :
}

# r_unchanged PATH SHA256 STATUS: returns STATUS unless the file has that content. A missing one counts as empty.
r_unchanged() {
  r_status=e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  [ ! -e "$1" ] || r_status=$(sha256sum <"$1") || return
  [ "${r_status%% *}" = "$2" ] || return "$3"
}

# r_own PATH MODE OWNER GROUP [FLAG]: the owner comes first, since changing it clears setuid.
r_own() {
  [ -z "$3$4" ] || chown ${5:+"$5"} -- "$3${4:+:$4}" "$1" || return
  [ -z "$2" ] || chmod "$2" "$1"
}

# r_inherit OLD UID:GID: keeps the owner of the file being replaced, as far as this user may.
r_inherit() {
  # shellcheck disable=SC3013
  { [ -O "$1" ] && [ -G "$1" ]; } || chown "$2" "$r_tmp" 2>/dev/null || chgrp "${2#*:}" "$r_tmp" 2>/dev/null || :
}

# r_xattrs FROM TO: copies the ACL and the extended attributes, the SELinux label among them, as far as this user may.
# BusyBox has no program that reads them, so there it takes the attr package.
r_xattrs() {
  cp --attributes-only --preserve=all --no-preserve=timestamps,ownership,links "$1" "$2" && return
  command -v getfattr >/dev/null || return 0
  setfattr -x system.posix_acl_access "$2"
  getfattr -d -m - -e hex "$1" | while IFS= read -r r_word; do
    case $r_word in [!#]*=*) setfattr -n "${r_word%=*}" -v "${r_word##*=}" "$2" ;; esac
  done
  return 0
} 2>/dev/null

# r_xattrs_narrowed OLD MODE: an ACL brings its mode along, so it goes through an empty file that takes the stricter one first.
r_xattrs_narrowed() {
  r_path=${r_tmp%.*}.empty.$$
  : >"$r_path" && r_xattrs "$1" "$r_path" && chmod "$2" "$r_path" && r_xattrs "$r_path" "$r_tmp"
  r_status=$?
  rm -f "$r_path"
  return $r_status
}

# r_validate [NAME=VALUE]... -- COMMAND...
r_validate() {
  (
    # shellcheck disable=SC2154
    PATH=$r_login_path
    while [ "$1" != -- ]; do
      export "${1?}"
      shift
    done
    shift
    exec "$@"
  ) </dev/null || { echo 'the new content failed validation'; return 1; }
}

r_commit() {
  if [ -d "$1" ]; then rm "$1" || return; fi
  mv -f "$r_tmp" "$1" && r_tmp=
}

# r_overwrite PATH: for a file that cannot be renamed over, such as one that is mounted.
r_overwrite() { cat "$r_tmp" >|"$1"; }

# r_mkdir PATH MODE OWNER GROUP: the parents that it makes get the same.
r_mkdir() {
  [ ! -d "$1" ] || return 0
  case $1 in ?*/*) r_mkdir "${1%/*}" "$2" "$3" "$4" || return ;; esac
  [ -d "$1" ] || mkdir ${2:+-m "$2"} "$1" || [ -d "$1" ] || return
  [ -z "$3$4" ] || r_own "$@"
}

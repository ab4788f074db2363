# shellcheck shell=sh disable=SC2154,SC3013
# The shell code of the cache, which holds the checksums of large files and the listings of archives.
# It is a private folder for each user, named r_cache. These functions run in a subshell, and a failure of the cache is only a miss.

# r_open_cache sets r_dir to the folder, if only this user can have written it.
# It is checked and used through a descriptor, so it cannot be swapped in between.
r_open_cache() {
  r_path=${TMPDIR:-/var/tmp}/$r_cache r_dir=/proc/self/fd/5
  [ -z "$r_fills_cache" ] || [ -e "$r_path" ] || mkdir -m 700 "$r_path"
  { command exec 5<"$r_path/."; } || return
  [ -O $r_dir ] && [ ! -L "$r_dir/../$r_cache" ] && [ "$r_dir/../$r_cache" -ef $r_dir ] || return
  # shellcheck disable=SC2046
  set -- $(stat -L -c '%u %A' $r_dir/.. $r_dir)
  [ "${1-}" = 0 ] || [ -O $r_dir/.. ] || return
  case ${2-} in d????-??-? | *t) ;; *) return 1 ;; esac
  case ${4-} in drwx--[-S]---) ;; *) return 1 ;; esac
}

# r_make_room KIND MOST: empties the cache of that kind of entry, if it is full.
r_make_room() {
  r_status=$2
  set -- "$r_dir/$1"-*
  [ $# -lt "$r_status" ] || rm -f "$@"
}

# r_versions PATH...: a line for each, which differs after any edit.
r_versions() { TZ=UTC0 stat -L -c '%s %d-%i %y %z' "$@"; }

# r_sum_with_cache PROGRAM PATH...: prints a line for each path, as the program would.
r_sum_with_cache() {
  # shellcheck disable=SC2034
  r_program=$1
  shift
  { read -r r_boot </proc/sys/kernel/random/boot_id && r_open_cache; } 2>/dev/null || r_dir=''
  r_content=$(r_versions "$@") || return
  printf '%s\n' "$r_content" | r_sum_each "$@"
}

# r_sum_each PATH...: reads their lines from r_versions. Small files that follow each other share a process.
r_sum_each() {
  r_kept='' r_count=0 r_waited=''
  while read -r r_version; do
    r_count=$((r_count + 1))
    if [ "${r_version%% *}" -lt 1000000 ]; then
      r_keep
      continue
    fi
    [ -z "$r_kept" ] || eval "\"\$r_program\" $r_kept" || return
    r_kept=''
    eval "r_file=\${$r_count}"
    r_sum_large <"$r_file" || return
    echo "$r_digest"
  done
  [ -z "$r_kept" ] || eval "\"\$r_program\" $r_kept"
}

# r_sum_large sets r_digest for the file that is standard input, whose line from r_versions was r_version.
# An entry has the boot's id, since a crash can lose a file's content and keep its times.
r_sum_large() {
  r_word=${r_version#* }
  r_entry=$r_dir/sum-$r_algorithm-${r_word%% *}
  if [ -n "$r_dir" ] && r_read_entry 2>/dev/null; then return 0; fi
  if [ -z "$r_dir" ] || [ -z "$r_fills_cache" ] || ! r_settle 2>/dev/null; then
    r_digest "$r_algorithm" "$r_file"
    return
  fi
  r_digest "$r_algorithm" /proc/self/fd/0 || return
  {
    [ "$(r_versions /proc/self/fd/0)" = "$r_version" ] && r_has_crc && r_make_room sum 1000 &&
      (umask 077; echo "$r_digest $r_crc $r_boot $r_version" >"$r_entry")
  } 2>/dev/null || :
}

r_read_entry() { read -r r_digest r_crc r_word <"$r_entry" && [ "$r_word" = "$r_boot $r_version" ] && r_has_crc; }

r_take_crc() { r_found=$(cksum </proc/self/fd/0) && r_found=${r_found%% *}; }

r_has_crc() { [ "$r_crc" = - ] || { r_take_crc && [ "$r_found" = "$r_crc" ]; }; }

# r_settle makes sure that any later edit of standard input will show, or else fails.
#  - The file system must keep a fine change time of its own: ext, XFS, Btrfs, ZFS, F2FS, tmpfs or an overlay.
#  - An edit within the same tick of the clock would get the same time, so it waits for the next tick.
#  - A write through mmap sets the time only if the page was clean, so it syncs. That does not help on tmpfs, which may also
#    be below an overlay, so there the entry holds a CRC, which is ten times quicker than the checksum.
r_settle() {
  case $r_version in *.000000000\ +0000) return 1 ;; esac
  [ -n "$r_waited" ] || sleep 0.02 || return
  r_waited=yes r_crc=-
  case $(stat -f -L -c %t /proc/self/fd/0) in
    ef53 | 58465342 | 9123683e | 2fc12fc1 | f2f52010) dd if=/dev/null conv=fsync 1</proc/self/fd/0 ;;
    1021994 | 794c7630) r_take_crc && r_crc=$r_found ;;
    *) return 1 ;;
  esac
}

# r_recall NAME: prints a listing.
r_recall() {
  r_fills_cache=''
  r_open_cache && cat "$r_dir/listing-$1"
}

# r_remember NAME TEXT: stores one. Its reader notices one that is cut short.
r_remember() {
  umask 077
  r_open_cache && r_make_room listing 32 && printf %s "$2" >"$r_dir/listing-$1"
}

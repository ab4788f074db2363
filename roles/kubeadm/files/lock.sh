#!/bin/sh
# lock.sh FOLDER: each run leaves a file there that names the process of its connection. It has the lock if no other such process lives.

# field PID N: a field of the process's status, counted from its state.
field() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d ' ' -f "$2"; }

# name PID: what tells the process from every other, also after a reboot.
name() { echo "$1.$(field "$1" 20).$(cat /proc/sys/kernel/random/boot_id)"; }

# A run has many shells. Each leads a session, whose parent is sshd's process for the connection, or runner itself.
run=$(field "$(field $PPID 4)" 2)
# sudo may put a session of its own in between.
while grep -q '^sudo' "/proc/$run/comm"; do run=$(field "$(field "$run" 4)" 2); done
own=$1/$(name "$run")
mkdir -p "$1" || exit

# The connection of a run that has just ended may need a moment to go.
for pause in 1 2 0; do
  : >"$own" || exit
  holder=
  for file in "$1"/*; do
    pid=${file##*/} && pid=${pid%%.*}
    if [ "$file" = "$own" ]; then
      continue
    elif [ "$file" = "$1/$(name "$pid")" ] && [ "$(field "$pid" 1)" != Z ]; then
      holder=$pid
    else
      rm -f "$file"
    fi
  done
  [ -n "$holder" ] || exit 0
  rm -f "$own"
  sleep $((pause + pause * run % 2))
done
echo "Another run is changing this cluster: its connection is process $holder on $(uname -n). Run again when it has ended." >&2
exit 1

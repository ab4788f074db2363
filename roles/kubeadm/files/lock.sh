#!/bin/sh
# lock.sh FOLDER: each run leaves a file there that names its shell on this host. It has the lock if no other such shell lives.

# field PID N: a field of the process's status, counted from its state.
field() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d ' ' -f "$2"; }

# name PID: what tells the process from every other, also after a reboot.
name() { echo "$1.$(field "$1" 20).$(cat /proc/sys/kernel/random/boot_id)"; }

# The run's shell starts a command from copies of itself.
shell=$PPID
while parent=$(field "$shell" 2) && [ "$(cksum <"/proc/$shell/cmdline")" = "$(cksum 2>/dev/null <"/proc/$parent/cmdline")" ]; do
  shell=$parent
done
own=$1/$(name "$shell")
mkdir -p "$1" || exit

# The shell of a run that has just ended may need a moment to go.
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
  sleep $((pause + pause * shell % 2))
done
echo "Another run is adding hosts to this cluster: its shell is process $holder on $(uname -n). Run again when it has ended." >&2
exit 1

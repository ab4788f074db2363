# shellcheck shell=sh
# A job is a command that outlasts the connection. Its folder holds its input, output and exit code, as in, out, err and rc.
# This text is run as: sh -c TEXT sh VERB FOLDER [ARGUMENT]...

# job_start TEXT SECONDS COMMAND...: returns when the job has left this session.
job_start() {
  job_text=$1
  shift
  for job_tool in setsid timeout; do
    command -v $job_tool >/dev/null || { echo "$job_tool is missing" >&2; exit 1; }
  done
  (umask 077; mkdir -p "$job_dir" && cat >"$job_dir/in" && : >"$job_dir/out" && : >"$job_dir/err") || exit
  { setsid sh -c "$job_text" sh run "$job_dir" "$@" </dev/null 2>/dev/null & } | read -r _
}

# job_run SECONDS COMMAND...: the outputs are pipes, since a file that is opened again as /dev/stderr loses what it held.
job_run() {
  echo started
  exec >/dev/null
  {
    exec 4>&1
    job_command "$@" | { exec >/dev/null 4>&-; job_keep out; }
  } | job_keep err
  [ ! -e "$job_dir/ending" ] || { read -r job_timer <"$job_dir/timer" && kill "$job_timer"; }
  job_finish
}

job_command() {
  # shellcheck disable=SC2016
  (exec sh -c 'echo $$ >"$0"; exec timeout -s KILL "$@"' "$job_dir/pid" "$@" <"$job_dir/in" 2>&4 4>&-)
  echo $? >"$job_dir/ending"
  exec >/dev/null 4>&-
  # A daemon may keep the pipes open, so the job also ends a second after its command.
  { trap 'kill $!; wait; exit' TERM; sleep 1 & wait; job_finish; } &
  echo $! >"$job_dir/timer"
}

# job_keep NAME: a file that could not take everything is removed, which needs no room.
job_keep() {
  cat >"$job_dir/$1" || { rm -f "$job_dir/$1"; cat >/dev/null; }
}

job_finish() {
  rm -f "$job_dir/in" "$job_dir/timer" "$job_dir/pid"
  mv "$job_dir/ending" "$job_dir/rc"
}

# job_state: the exit codes are those of JobState.
job_state() {
  [ -d "$job_dir" ] || exit 3
  [ -e "$job_dir/rc" ] || exit 4
  [ -s "$job_dir/rc" ] && [ -e "$job_dir/out" ] && [ -e "$job_dir/err" ] || exit 5
}

# job_follow prints the job's output from its start and as it grows, and then tells its state.
job_follow() {
  if [ ! -e "$job_dir/out" ] || [ ! -e "$job_dir/err" ]; then job_wait; fi
  exec 5<"$job_dir/out" 6<"$job_dir/err"
  job_pause=0.05
  while job_runs; do
    job_print
    sleep $job_pause || sleep 1
    job_pause=0.5
  done
  job_print
  job_state
}

job_runs() { [ -d "$job_dir" ] && [ ! -e "$job_dir/rc" ]; }

job_wait() {
  while job_runs; do sleep 1; done
  job_state
}

job_print() {
  [ ! -s "$job_dir/out" ] || cat <&5 || exit
  [ ! -s "$job_dir/err" ] || cat <&6 >&2 || exit
}

# job_exit ends as the job's command did.
job_exit() { read -r job_status <"$job_dir/rc" && exit "$job_status"; }

job_stop() { job_runs && read -r job_pid <"$job_dir/pid" && kill "$job_pid"; }

job_verb=$1 job_dir=$2
shift 2
"job_$job_verb" "$@"

//go:build linux

package transport

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOutputIsWhole(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, _ string) {
		large := strings.Repeat("\x00\x01\xff\n", 100_000)
		for _, c := range []struct {
			script, stdin, stdout, stderr string
			status                        int
		}{
			{script: "echo 1; echo 2 >/dev/stdout; echo 3 >/dev/stderr; echo 4 >/dev/stderr", stdout: "1\n2\n", stderr: "3\n4\n"},
			{script: `printf 'a\001'; printf '\001' >&2; exit 255`, stdout: "a\x01", stderr: "\x01", status: 255},
			{script: "tee /dev/stderr", stdin: large, stdout: large, stderr: large},
			{script: "echo unread", stdin: large, stdout: "unread\n"},
			{script: "yes | head -n 1", stdout: "y\n"},
			{script: "kill -s INT $$", status: 130},
			{script: "echo 1; kill -s KILL $$", stdout: "1\n", status: 137},
			{script: "for fd in 3 4 5 6 7 8 9; do [ ! -e /proc/$$/fd/$fd ] || echo $fd; done"},
		} {
			command := Script("sh", c.script)
			command.Stdin = []byte(c.stdin)
			out, err := shell.Run(t.Context(), command)
			require.NoError(t, err, c.script)
			require.Equal(t, c.stdout, string(out.Stdout), c.script)
			require.Equal(t, c.stderr, string(out.Stderr), c.script)
			require.Equal(t, c.status, out.Status, c.script)
		}
	})
}

func TestWatchSeesOutputWhileTheCommandRuns(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		command := Script("sh", "echo out; printf half >&2; until [ -e seen ]; do sleep 0.01; done")
		command.Dir = dir
		seen := map[Stream]string{}
		command.Watch = func(stream Stream, piece []byte) {
			seen[stream] += string(piece)
			if seen[Stdout] == "out\n" && seen[Stderr] == "half" {
				_ = os.WriteFile(filepath.Join(dir, "seen"), nil, 0o600)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := shell.Run(ctx, command)
		require.NoError(t, err)
	})
}

func waitForFile(t *testing.T, name string) {
	require.Eventually(t, func() bool {
		_, err := os.Stat(name)
		return err == nil
	}, time.Minute, 10*time.Millisecond, name)
}

const talkLater = `until [ -e go ] || [ ! -d "$PWD" ]; do sleep 0.01; done; seq 99999 && seq 99999 >&2 && touch lived`

func TestADaemonHoldsNothingUpAndLivesOn(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		command := Script("sh", "{ "+talkLater+"; } & echo started")
		command.Dir = dir
		out, err := shell.Run(t.Context(), command)
		require.NoError(t, err)
		require.Equal(t, "started\n", string(out.Stdout))
		require.True(t, shell.isClosed(), "the daemon's output could reach a later reply")
		require.NoError(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
		waitForFile(t, filepath.Join(dir, "lived"))
	})
}

func TestACommandOutlivesItsConnection(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		command := Script("sh", "echo started; "+talkLater)
		command.Dir = dir
		command.Watch = func(Stream, []byte) { go shell.close() }
		_, err := shell.Run(t.Context(), command)
		require.ErrorContains(t, err, "The command may have run")
		require.NoError(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
		waitForFile(t, filepath.Join(dir, "lived"))
	})
}

func TestCommandsThatFailTheirTask(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		_, err := shell.Run(t.Context(), Command{Argv: []string{"true"}, Dir: dir + "/missing"})
		require.ErrorIs(t, err, ErrNoFolder)
		_, err = shell.Run(t.Context(), Script("sh", "kill -s KILL $PPID"))
		require.ErrorIs(t, err, errOutputLost)
		_, err = shell.Run(t.Context(), Command{Argv: []string{"cat", "/dev/zero"}})
		require.ErrorIs(t, err, errTooMuchOutput)
	})
}

func TestOnlyAModulesProgramGetsSbin(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, _ string) {
		command := Script("sh", `printf %s "$PATH"`)
		out, err := shell.Run(t.Context(), command)
		require.NoError(t, err)
		require.Equal(t, os.Getenv("PATH")+":/usr/local/sbin:/usr/sbin:/sbin", string(out.Stdout))
		command.LoginPath = true
		out, err = shell.Run(t.Context(), command)
		require.NoError(t, err)
		require.Equal(t, os.Getenv("PATH"), string(out.Stdout))
	})
}

func TestJobs(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		job := Job{Dir: dir + "/job", Run: shell.Run}
		wantState := func(want JobState) {
			state, err := job.State(t.Context())
			require.NoError(t, err)
			require.Equal(t, want, state)
		}
		wantState(JobMissing)
		command := Script("sh", `until [ -e go ]; do sleep 0.01; done; cat; echo 2 >/dev/stdout; echo 3 >&2; echo 4 >/dev/stderr
			while [ -d "$PWD" ]; do sleep 0.1; done & exit 4`)
		command.Dir, command.Stdin = dir, []byte("1\n")
		require.NoError(t, job.Start(t.Context(), command, time.Minute))
		wantState(JobRunning)
		require.NoError(t, os.WriteFile(dir+"/go", nil, 0o600))
		out, err := job.Wait(t.Context())
		require.NoError(t, err)
		require.Equal(t, Output{Status: 4, Stdout: []byte("1\n2\n"), Stderr: []byte("3\n4\n")}, out)
		require.NoError(t, job.Remove(t.Context()))
		wantState(JobMissing)

		require.NoError(t, job.Start(t.Context(), Command{Argv: []string{"sleep", "600"}}, time.Second))
		out, err = job.Wait(t.Context())
		require.NoError(t, err)
		require.Equal(t, Output{Status: 137}, out)
		require.NoError(t, job.Remove(t.Context()))

		require.NoError(t, job.Start(t.Context(), Script("sh", "touch "+dir+"/runs; exec sleep 600"), time.Minute))
		waitForFile(t, dir+"/runs")
		require.NoError(t, job.Stop(t.Context()))
		out, err = job.Wait(t.Context())
		require.NoError(t, err)
		require.Equal(t, Output{Status: 143}, out)
		require.NoError(t, job.Remove(t.Context()))

		require.NoError(t, os.Mkdir(job.Dir, 0o700))
		require.NoError(t, os.Symlink("/dev/full", job.Dir+"/out"))
		require.NoError(t, job.Start(t.Context(), Command{Argv: []string{"echo", "lost"}}, time.Minute))
		_, err = job.Wait(t.Context())
		require.ErrorContains(t, err, "The disk may be full")
	})
}

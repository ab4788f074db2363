//go:build linux

package transport

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withEachToolbox runs a test on this machine's shell, on bash, and on BusyBox with the attr package.
func withEachToolbox(t *testing.T, test func(t *testing.T, shell *Shell, dir string)) {
	for _, toolbox := range []string{"gnu", "bash", "busybox"} {
		t.Run(toolbox, func(t *testing.T) {
			if toolbox == "bash" {
				bin := t.TempDir()
				bash, err := exec.LookPath("bash")
				require.NoError(t, err)
				require.NoError(t, os.Symlink(bash, bin+"/sh"))
				t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
			}
			if toolbox == "busybox" {
				bin := t.TempDir()
				install := `busybox --install -s "$1" && ln -sf "$(command -v getfattr)" "$(command -v setfattr)" "$1"`
				out, err := exec.Command("sh", "-c", install, "sh", bin).CombinedOutput()
				require.NoError(t, err, "this test needs busybox and attr, which tests/tools.sh gets: %s", out)
				t.Setenv("PATH", bin)
			}
			conn := (&Dialer{Timeout: time.Minute}).Conn(Target{Local: true})
			defer conn.Reset()
			require.NoError(t, conn.Use(t.Context(), Become{}, func(shell *Shell) error {
				test(t, shell, t.TempDir())
				return nil
			}))
		})
	}
}

func stat(t *testing.T, shell *Shell, path string) Info {
	probe := Probe{Kind: StatProbe, Subject: path}
	found, err := shell.Look(t.Context(), []Probe{probe})
	require.NoError(t, err)
	return found[probe].Info
}

// acl is the kernel's form of u::rw,u:1234:rw,g::-,m::MASK,o::-.
func acl(mask uint32) string {
	const nobody = 0xffffffff
	data, _ := binary.Append(nil, binary.LittleEndian,
		[]uint32{2, 0x01 | 6<<16, nobody, 0x02 | 6<<16, 1234, 0x04, nobody, 0x10 | mask<<16, nobody, 0x20, nobody})
	return string(data)
}

func xattrs(t *testing.T, path string) map[string]string {
	all, buffer := map[string]string{}, make([]byte, 4096)
	n, err := syscall.Listxattr(path, buffer)
	require.NoError(t, err)
	for name := range strings.FieldsFuncSeq(string(buffer[:n]), func(r rune) bool { return r == 0 }) {
		n, err := syscall.Getxattr(path, name, buffer)
		require.NoError(t, err)
		all[name] = string(buffer[:n])
	}
	return all
}

func TestReplacingAFileKeepsItsACLAndExtendedAttributes(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		file, plain := filepath.Join(dir, "a file"), filepath.Join(dir, "plain")
		require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
		require.NoError(t, os.WriteFile(plain, []byte("old"), 0o640))
		require.NoError(t, syscall.Setxattr(dir, "system.posix_acl_default", []byte(acl(6)), 0))
		require.NoError(t, syscall.Setxattr(file, "system.posix_acl_access", []byte(acl(6)), 0))
		require.NoError(t, syscall.Setxattr(file, "user.note", []byte("a=\x00\n"), 0))
		_ = syscall.Setxattr(file, "security.selinux", []byte("system_u:object_r:etc_t:s0\x00"), 0) // Only root may.
		want, wantPlain := xattrs(t, file), xattrs(t, plain)
		for _, mode := range []uint32{0o660, 0o640, 0o670} {
			for _, path := range []string{file, plain} {
				change := Change{Op: Write, Path: path, Content: []byte("new"), Mode: mode, HasMode: true, Old: stat(t, shell, path)}
				require.NoError(t, shell.Apply(t.Context(), []Change{change}))
				now := stat(t, shell, path)
				require.Equal(t, []int64{int64(mode), 3}, []int64{int64(now.Mode), now.Size})
				require.NotEqual(t, change.Old.Inode, now.Inode)
			}
			want["system.posix_acl_access"] = acl(mode >> 3 & 7)
			require.Equal(t, want, xattrs(t, file))
			require.Equal(t, wantPlain, xattrs(t, plain), "the folder's default ACL opens no file that was there")
		}
		left, _ := os.ReadDir(dir)
		require.Len(t, left, 2)
	})
}

func TestChanges(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		at := func(name string) string { return filepath.Join(dir, name) }
		err := shell.Apply(t.Context(), []Change{
			{Op: MakeDir, Path: at("a/b"), Mode: 0o750, HasMode: true},
			{Op: Touch, Path: at("a/f"), MTime: Timestamp{Set: true, Unix: 1e9}, ATime: Timestamp{Set: true, Unix: 11e8}},
			{Op: SetAttrs, Path: at("a/f"), MTime: Timestamp{Set: true, Unix: 12e8}},
			{Op: HardLink, Path: at("h"), Source: at("a/f")},
			{Op: Symlink, Path: at("l"), Source: "-a"},
			{Op: Write, Path: at("refused"), Mode: 0o600, HasMode: true, Validate: []string{"test", "-s", "%s"}},
			{Op: Remove, Path: at("a")},
		})
		var failed *Failed
		require.ErrorAs(t, err, &failed)
		require.Equal(t, 5, failed.Done)
		require.Contains(t, failed.Message, "failed validation")
		hard := stat(t, shell, at("h"))
		require.Equal(t, []int64{2, 12e8, 11e8}, []int64{hard.Links, hard.MTime, hard.ATime})
		require.EqualValues(t, 0o750, stat(t, shell, at("a")).Mode)
		require.Equal(t, "-a", stat(t, shell, at("l")).Target)
		left, _ := filepath.Glob(at("*"))
		require.True(t, slices.Equal([]string{at("a"), at("h"), at("l")}, left), left)
	})
}

func editOf(path, before, after string) Change {
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	return Change{
		Op: Write, Path: path, Content: []byte(after), SHA256: sum(after), Mode: 0o644, HasMode: true, EditedFrom: sum(before),
	}
}

func TestAnEditNoticesThatItsFileHasChanged(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		file := filepath.Join(dir, "f")
		large := strings.Repeat("x", maxInline+1)
		duringValidation := editOf(file, "one", "lost")
		duringValidation.Validate = []string{"sh", "-c", `printf other >"$0"`, file}
		for i, step := range []struct {
			change  Change
			refused bool
			want    string
		}{
			{editOf(file, "gone", "lost"), true, ""},
			{editOf(file, "", "one"), false, "one"},
			{editOf(file, "", "lost"), true, "one"},
			{editOf(file, "old", large), true, "one"},
			{duringValidation, true, "other"},
			{Change{Op: Remove, Path: file, EditedFrom: editOf(file, "one", "").EditedFrom}, true, "other"},
			{Change{Op: Remove, Path: file, EditedFrom: editOf(file, "other", "").EditedFrom}, false, ""},
		} {
			err := shell.Apply(t.Context(), []Change{step.change})
			if step.refused {
				require.ErrorIs(t, err, ErrChangedMeanwhile, i)
			} else {
				require.NoError(t, err, i)
			}
			content, _ := os.ReadFile(file)
			require.Equal(t, step.want, string(content), i)
		}
		left, _ := os.ReadDir(dir)
		require.Empty(t, left)
	})
}

// addLine edits as a run does: it reads and writes again for as long as another gets there first.
func addLine(ctx context.Context, conn *Conn, file, line string) error {
	for {
		before, _ := os.ReadFile(file)
		err := conn.Use(ctx, Become{}, func(shell *Shell) error {
			return shell.Apply(ctx, []Change{editOf(file, string(before), string(before)+line)})
		})
		if !errors.Is(err, ErrChangedMeanwhile) {
			return err
		}
	}
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, _ *Shell, dir string) {
		const runs, lines = 4, 10
		file := filepath.Join(dir, "f")
		var all sync.WaitGroup
		for run := range runs {
			all.Go(func() {
				conn := (&Dialer{Timeout: time.Minute}).Conn(Target{Local: true})
				defer conn.Reset()
				for line := range lines {
					assert.NoError(t, addLine(t.Context(), conn, file, fmt.Sprintln(run, line)))
				}
			})
		}
		all.Wait()
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		require.Equal(t, runs*lines, strings.Count(string(content), "\n"))
	})
}

// shadow puts a script before the program of that name, for the shells that start afterwards.
func shadow(t *testing.T, program, script string) *Conn {
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\n"+script), 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	conn := (&Dialer{Timeout: time.Minute}).Conn(Target{Local: true})
	t.Cleanup(conn.Reset)
	return conn
}

func TestTheLockOfARunThatDiedIsTakenOver(t *testing.T) {
	file := filepath.Join(t.TempDir(), "f")
	lock := stagePrefix(file) + "-lock"
	require.NoError(t, os.WriteFile(lock, []byte("1 dead\n"), 0o600))
	// A sleep that takes only whole seconds, and does not wait.
	require.NoError(t, addLine(t.Context(), shadow(t, "sleep", `[ "$1" = 1 ]`), file, "new"))
	require.FileExists(t, file)
	require.NoFileExists(t, lock)
}

func TestAFileThatCannotBeSyncedReplacesNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
	err := addLine(t.Context(), shadow(t, "dd", `echo "failed: $*" >&2; exit 1`), file, "new")
	require.ErrorContains(t, err, "conv=fsync")
	content, _ := os.ReadFile(file)
	require.Equal(t, "old", string(content))
}

//go:build linux

package transport

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// withEachToolbox runs a test on this machine's shell, and on BusyBox with the attr package.
func withEachToolbox(t *testing.T, test func(t *testing.T, shell *Shell, dir string)) {
	for _, toolbox := range []string{"gnu", "busybox"} {
		t.Run(toolbox, func(t *testing.T) {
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

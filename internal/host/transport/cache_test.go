//go:build linux

package transport

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// withEachCache gives each toolbox a cache of its own, and a large file.
func withEachCache(t *testing.T, test func(t *testing.T, shell *Shell, cache, file string)) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		require.NoError(t, os.Chmod(dir, 0o755))
		require.NoError(t, shell.request(t.Context(), new(script).code("TMPDIR=").word(dir), nil, func(*replies) error { return nil }))
		file := filepath.Join(dir, "a large file")
		require.NoError(t, os.WriteFile(file, bytes.Repeat([]byte("a"), minCachedSize), 0o644))
		test(t, shell, filepath.Join(dir, cachePrefix+shell.User()), file)
	})
}

func hostSum(t *testing.T, shell *Shell, fills bool, file string) string {
	probe := Probe{Kind: SumProbe, Subject: file, Detail: "sha256"}
	found, err := shell.LookAs(t.Context(), Looking{FillsCache: fills}, []Probe{probe})
	require.NoError(t, err)
	require.NoError(t, found[probe].Err)
	return string(found[probe].Output)
}

func trueSum(t *testing.T, file string) string {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// forge puts a wrong checksum in the cache's only entry, which shows whether it is used.
func forge(t *testing.T, cache string) (entry string) {
	entries, _ := filepath.Glob(cache + "/sum-*")
	require.Len(t, entries, 1, "the test's folder must be on a file system that the cache serves")
	text, err := os.ReadFile(entries[0])
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(entries[0], append([]byte("forged"), text[64:]...), 0o600))
	return entries[0]
}

func TestTheCacheIsFilledOnlyOnRequest(t *testing.T) {
	withEachCache(t, func(t *testing.T, shell *Shell, cache, file string) {
		require.Equal(t, trueSum(t, file), hostSum(t, shell, false, file))
		require.NoDirExists(t, cache)
		require.Equal(t, trueSum(t, file), hostSum(t, shell, true, file))
		require.EqualValues(t, 0o700, stat(t, shell, cache).Mode)
		require.EqualValues(t, 0o600, stat(t, shell, forge(t, cache)).Mode)
		require.Equal(t, "forged", hostSum(t, shell, false, file))
		require.NoError(t, os.RemoveAll(cache))
		require.Equal(t, trueSum(t, file), hostSum(t, shell, true, file))
	})
}

func TestTheCacheMissesNoEdit(t *testing.T) {
	withEachCache(t, func(t *testing.T, shell *Shell, _, file string) {
		old := time.Unix(1e9, 0)
		for i := range 5 {
			// It keeps the inode, the size and the modification time, and follows the look at once.
			require.NoError(t, os.WriteFile(file, bytes.Repeat([]byte{byte(i)}, minCachedSize), 0o644))
			require.NoError(t, os.Chtimes(file, old, old))
			require.Equal(t, trueSum(t, file), hostSum(t, shell, true, file))
		}
		require.NoError(t, os.WriteFile(file+".new", bytes.Repeat([]byte("b"), minCachedSize), 0o644))
		require.NoError(t, os.Chtimes(file+".new", old, old))
		require.NoError(t, os.Rename(file+".new", file))
		require.Equal(t, trueSum(t, file), hostSum(t, shell, true, file))
	})
}

func TestTheCacheMissesNoWriteThroughAMapping(t *testing.T) {
	withEachCache(t, func(t *testing.T, shell *Shell, _, onDisk string) {
		inMemory, err := os.CreateTemp("/dev/shm", "runner-test-")
		require.NoError(t, err)
		defer os.Remove(inMemory.Name())
		require.NoError(t, inMemory.Truncate(minCachedSize))
		require.NoError(t, inMemory.Close())
		for _, name := range []string{onDisk, inMemory.Name()} {
			file, err := os.OpenFile(name, os.O_RDWR, 0)
			require.NoError(t, err)
			defer file.Close()
			mapped, err := syscall.Mmap(int(file.Fd()), 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
			require.NoError(t, err)
			for range 3 {
				mapped[0]++
				require.Equal(t, trueSum(t, name), hostSum(t, shell, true, name), name)
			}
			require.NoError(t, syscall.Munmap(mapped))
		}
	})
}

func TestACacheThatIsInDoubtIsNotBelieved(t *testing.T) {
	rewrite := func(entry string, edit func(string) string) error {
		text, _ := os.ReadFile(entry)
		return os.WriteFile(entry, []byte(edit(string(text))), 0o600)
	}
	doubts := map[string]func(cache, entry string) error{
		"others can write it":        func(cache, _ string) error { return os.Chmod(cache, 0o770) },
		"others can write its place": func(cache, _ string) error { return os.Chmod(filepath.Dir(cache), 0o777) },
		"it is a link": func(cache, _ string) error {
			_ = os.Rename(cache, cache+"-elsewhere")
			return os.Symlink(cache+"-elsewhere", cache)
		},
		"it is a pipe": func(cache, _ string) error {
			_ = os.RemoveAll(cache)
			return syscall.Mkfifo(cache, 0o700)
		},
		"an entry is cut short": func(_, entry string) error { return rewrite(entry, strings.TrimSpace) },
		"an entry is of another boot": func(_, entry string) error {
			boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
			return rewrite(entry, strings.NewReplacer(strings.TrimSpace(string(boot)), "earlier").Replace)
		},
	}
	if os.Geteuid() == 0 { // Only root can give a folder away.
		doubts["it is another user's"] = func(cache, _ string) error { return os.Chown(cache, 1234, 0) }
		doubts["its place is another user's"] = func(cache, _ string) error { return os.Chown(filepath.Dir(cache), 1234, 0) }
	}
	for name, doubt := range doubts {
		t.Run(name, func(t *testing.T) {
			withEachCache(t, func(t *testing.T, shell *Shell, cache, file string) {
				hostSum(t, shell, true, file)
				require.NoError(t, doubt(cache, forge(t, cache)))
				require.Equal(t, trueSum(t, file), hostSum(t, shell, true, file))
			})
		})
	}
}

func TestLargeAndSmallFilesInOneLook(t *testing.T) {
	withEachCache(t, func(t *testing.T, shell *Shell, _, file string) {
		var probes []Probe
		for i, size := range []int{1, minCachedSize, minCachedSize + 1, 2, 3, minCachedSize + 2, 4} {
			name := fmt.Sprint(file, i, `\ "$(*`)
			require.NoError(t, os.WriteFile(name, make([]byte, size), 0o644))
			probes = append(probes, Probe{SumProbe, name, "sha256"}, Probe{SumProbe, name + "missing", "sha256"})
		}
		for range 2 {
			found, err := shell.LookAs(t.Context(), Looking{FillsCache: true}, probes)
			require.NoError(t, err)
			for i := 0; i < len(probes); i += 2 {
				require.Equal(t, Finding{Output: []byte(trueSum(t, probes[i].Subject))}, found[probes[i]])
				require.Zero(t, found[probes[i+1]])
			}
		}
	})
}

func TestTheCacheStaysSmall(t *testing.T) {
	withEachCache(t, func(t *testing.T, shell *Shell, cache, file string) {
		for i := range 33 {
			require.NoError(t, shell.Remember(t.Context(), fmt.Sprint(i), "text"))
		}
		for i := range 1000 {
			require.NoError(t, os.WriteFile(fmt.Sprint(cache, "/sum-", i), nil, 0o600))
		}
		hostSum(t, shell, true, file)
		entries, _ := os.ReadDir(cache)
		require.Len(t, entries, 2)
		found, err := shell.Look(t.Context(), []Probe{RecallProbe("32"), RecallProbe("0")})
		require.NoError(t, err)
		require.Equal(t, "text", string(found[RecallProbe("32")].Output))
		require.Empty(t, found[RecallProbe("0")].Output)
	})
}

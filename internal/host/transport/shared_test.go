//go:build linux

package transport

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// snapshot is all that can be told of a tree, but for the times that nobody has set.
func snapshot(t *testing.T, root string) map[string]string {
	all := map[string]string{}
	require.NoError(t, filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		owner := info.Sys().(*syscall.Stat_t)
		text, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(name)
			text = string(content)
		}
		if info.Mode().Type() != fs.ModeSymlink {
			text += fmt.Sprint(xattrs(t, name))
		}
		all[name[len(root):]] = fmt.Sprint(info.Mode(), owner.Uid, owner.Gid, min(info.ModTime().Unix(), 15e8), text)
		return nil
	}))
	return all
}

// newTree makes up the changes of a tree, whose paths start with a slash.
func newTree(random *rand.Rand, source string) (changes []Change) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	folders := []string{"", "/setgid", "/acl"}
	for i := range 40 {
		c := Change{Path: fmt.Sprint(pick(folders...), "/", pick("", ".", "-", "a b", "'$(\n*", "\xff"), i)}
		c.Mode, c.HasMode = []uint32{0o700, 0o755, 0o2770, 0o4755}[random.IntN(4)], true
		if os.Geteuid() == 0 {
			c.Owner, c.Group = pick("", "", "1234"), pick("", "", "4321")
		}
		switch random.IntN(6) {
		case 0, 1:
			c.Op, c.HasMode = MakeDir, random.IntN(2) == 0
			folders = append(folders, c.Path)
		case 2:
			c.Op, c.Source, c.HasMode = Symlink, pick("-x", "/", "..", "a\nb\n"), false
		case 3:
			c.Source, c.MTime = source, Timestamp{Set: true, Unix: 1e9 + random.Int64N(2)}
		default:
			c.Content = []byte(pick("", "text\n", "\x00\\c%s'\t\x81\\0101"))
		}
		changes = append(changes, c)
	}
	return changes
}

func prepareTree(t *testing.T, root string, changes []Change) (placed []Change) {
	require.NoError(t, os.MkdirAll(root+"/setgid", 0o755))
	require.NoError(t, os.Mkdir(root+"/acl", 0o755))
	_ = os.Chown(root+"/setgid", -1, 777) // Only root may.
	require.NoError(t, os.Chmod(root+"/setgid", 0o755|fs.ModeSetgid))
	require.NoError(t, syscall.Setxattr(root+"/acl", "system.posix_acl_default", []byte(acl(6)), 0))
	for _, c := range changes {
		c.Path = root + c.Path
		placed = append(placed, c)
	}
	return placed
}

// applyEach returns how many were made.
func applyEach(t *testing.T, shell *Shell, changes []Change) int {
	for i := range changes {
		if shell.Apply(t.Context(), changes[i:i+1]) != nil {
			return i
		}
	}
	return len(changes)
}

func TestSharedProcessesLeaveWhatSingleChangesDo(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		require.NoError(t, os.WriteFile(dir+"/source", []byte("copied"), 0o600))
		for seed := range uint64(4) {
			changes := newTree(rand.New(rand.NewPCG(seed, 0)), dir+"/source")
			shared, single := fmt.Sprint(dir, "/shared", seed), fmt.Sprint(dir, "/single", seed)
			// This way in has nothing to fall back on.
			steps := Batch{Changes: prepareTree(t, shared, changes)}.steps()
			require.Len(t, steps, 1)
			_, failure, err := shell.applyInline(t.Context(), steps)
			require.NoError(t, err)
			require.Nil(t, failure)
			require.Equal(t, len(changes), applyEach(t, shell, prepareTree(t, single, changes)))
			require.Equal(t, snapshot(t, single), snapshot(t, shared))

			steps = Batch{Changes: otherOwners(t, shell, shared, changes)}.steps()
			require.Len(t, steps, 1)
			_, failure, err = shell.applyInline(t.Context(), steps)
			require.NoError(t, err)
			require.Nil(t, failure)
			require.Equal(t, len(changes), applyEach(t, shell, otherOwners(t, shell, single, changes)))
			require.Equal(t, snapshot(t, single), snapshot(t, shared))
		}
	})
}

// otherOwners gives each path the owner and mode of the next.
func otherOwners(t *testing.T, shell *Shell, root string, made []Change) (changes []Change) {
	for i, c := range made {
		next := made[(i+1)%len(made)]
		changes = append(changes, Change{
			Op: SetAttrs, Path: root + c.Path, Old: stat(t, shell, root+c.Path),
			Mode: next.Mode, HasMode: c.Op != Symlink, Owner: next.Owner, Group: next.Group,
		})
	}
	return changes
}

func TestSharedChangesStopWhereSingleOnesWould(t *testing.T) {
	file := func(name string) Change { return Change{Path: name, Content: []byte(name), Mode: 0o644, HasMode: true} }
	unowned := file("/new/c")
	unowned.Owner = "no-such-user"
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		for name, odd := range map[string]Change{
			"an unknown owner": unowned, "a missing folder": file("/missing/c"), "a name that is too long": file("/" + strings.Repeat("x", 300)),
			"a folder that is there": {Op: MakeDir, Path: "/acl", Mode: 0o700, HasMode: true}, "the same file twice": file("/a"),
			"a folder without its parent": {Op: MakeDir, Path: "/x/y"},
		} {
			changes := []Change{file("/a"), {Op: MakeDir, Path: "/new"}, file("/new/b"), odd, file("/d")}
			shared, single := path.Join(dir, name, "shared"), path.Join(dir, name, "single")
			err := shell.Apply(t.Context(), prepareTree(t, shared, changes))
			if done := applyEach(t, shell, prepareTree(t, single, changes)); done < len(changes) {
				var failed *Failed
				require.ErrorAs(t, err, &failed, name)
				require.Equal(t, done, failed.Done, name)
				require.Contains(t, failed.Message, shared+odd.Path, name)
			} else {
				require.NoError(t, err, name)
			}
			require.Equal(t, snapshot(t, single), snapshot(t, shared), name)
		}
	})
}

func TestThePrivateFolderOfARunThatDiedIsCleared(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		dead, alive := dir+"/"+stagePrefixShared+".A.99999999", fmt.Sprint(dir, "/", stagePrefixShared, ".B.", os.Getpid())
		require.NoError(t, os.MkdirAll(dead+"/part", 0o700))
		require.NoError(t, os.Mkdir(alive, 0o700))
		var changes []Change
		for i := range minShared {
			changes = append(changes, Change{Path: fmt.Sprint(dir, "/", i), Mode: 0o644, HasMode: true})
		}
		require.NoError(t, shell.Apply(t.Context(), changes))
		left, _ := filepath.Glob(dir + "/.*")
		require.Equal(t, []string{alive}, left)
	})
}

func TestALookAtManyFindsWhatAnOrdinaryOneDoes(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		require.NoError(t, os.WriteFile(dir+"/source", make([]byte, minCachedSize), 0o600))
		changes := prepareTree(t, dir, newTree(rand.New(rand.NewPCG(1, 0)), dir+"/source"))
		require.NoError(t, shell.Apply(t.Context(), changes))
		require.NoError(t, syscall.Mkfifo(dir+"/pipe", 0o600))
		require.NoError(t, os.WriteFile(dir+"/closed", nil, 0))
		for _, odd := range []string{"/pipe", "/closed", "/missing"} {
			var probes []Probe
			for _, c := range append(changes, Change{Path: dir + odd}) {
				probes = append(probes, Probe{StatProbe, c.Path, ""}, Probe{SumProbe, c.Path, "sha256"}, Probe{ListProbe, c.Path, ""})
			}
			want, err := shell.Look(t.Context(), probes)
			require.NoError(t, err)
			got, err := shell.LookAs(t.Context(), Looking{Many: true}, probes)
			require.NoError(t, err)
			for _, probe := range probes {
				w, g := want[probe], got[probe]
				w.Info.ATime = g.Info.ATime
				if w.Info.IsRegular() {
					w.Info.Access = g.Info.Access
				}
				require.Equal(t, w, g, probe)
				if target, notLink := os.Readlink(probe.Subject); notLink == nil && probe.Kind == StatProbe {
					require.Equal(t, target, g.Info.Target)
				}
			}
		}
	})
}

func TestALongRequestArrivesWhole(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		content := []byte(strings.Repeat("é '$(x)' \\\x00\n", 5000))
		for _, name := range []string{dir + "/é", dir + "/next"} {
			require.NoError(t, shell.Apply(t.Context(), []Change{{Path: name, Content: content, Mode: 0o644, HasMode: true}}))
			written, err := os.ReadFile(name)
			require.NoError(t, err)
			require.Equal(t, content, written)
		}
	})
}

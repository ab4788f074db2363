package modules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// cachingProject has a large archive, and a folder tmp for the host's cache. run gives the status of a task, and its message if it fails.
func cachingProject(t *testing.T) (p *labtest.Project, run func(task string, flags ...string) string) {
	p = labtest.NewProject(t)
	p.Env = append(p.Env, "TMPDIR="+p.Path("tmp"))
	p.Write("packed/app/large", strings.Repeat("a", 1_000_000))
	p.Write("packed/app/odd \t\"\xff", "small")
	p.Must("sh", "-c", "mkdir -m 755 tmp dest; ln -s large packed/app/link; ln packed/app/large packed/app/z; tar -C packed -cf a.tar app")
	return p, func(task string, flags ...string) string {
		p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{{Name: "task", Module: task}}, ""))
		r := p.Try(append([]string{"-i", "h,", "-c", "local", "site.hcl"}, flags...)...)
		require.Len(t, r.Tasks, 1, r.Output)
		return strings.TrimSpace(r.Tasks[0].Status + " " + r.Tasks[0].Msg)
	}
}

// editUnseen changes a file's first byte, and keeps its inode, size and modification time.
const editUnseen = `touch -r "$0" times; printf X | dd of="$0" conv=notrunc; touch -r times "$0"`

func TestAnArchiveThatIsRememberedStillShowsEveryChange(t *testing.T) {
	t.Parallel()
	for _, remote := range []string{"true", "false"} {
		p, run := cachingProject(t)
		task := `unarchive { src = "` + p.Path("a.tar") + `" ; dest = "dest" ; remote_src = ` + remote + " }"
		require.Equal(t, "changed", run(task, "--check"))
		require.Empty(t, p.Tree("tmp"), "a check writes no cache")
		require.Equal(t, "changed", run(task))
		listings, _ := filepath.Glob(p.Path("tmp/*/listing-*"))
		require.Len(t, listings, 1)
		for _, drift := range [][]string{
			{editUnseen, "dest/app/large"}, {editUnseen, "dest/app/odd \t\"\xff"}, {"rm dest/app/link"}, {"chmod 600 dest/app/large"},
			{"rm dest/app/z; cp -p dest/app/large dest/app/z"},
			{editUnseen + "; touch -r a.tar times; tar -C packed -cf a.tar app; touch -r times a.tar", "packed/app/large"},
		} {
			require.Equal(t, "ok", run(task), drift)
			p.Must("sh", append([]string{"-c"}, drift...)...)
			require.Equal(t, "changed", run(task, "--check"), drift)
			require.Equal(t, "changed", run(task), drift)
			require.Equal(t, p.Tree("packed"), p.Tree("dest"), drift)
		}
		require.Equal(t, "changed", run(strings.Replace(task, " }", " ; strip_components = 1 }", 1)))
		require.FileExists(t, p.Path("dest/large"))

		// A cache that is damaged, gone or not to be trusted changes nothing.
		p.Must("sh", "-c", `for listing in tmp/*/listing-*; do truncate -s -8 "$listing"; done`)
		require.Equal(t, "ok", run(task))
		p.Must("sh", "-c", "rm -r tmp/* dest/app/large; chmod 777 tmp")
		require.Equal(t, "changed", run(task))
		require.Equal(t, "ok", run(task))
	}
}

func TestALargeFileThatIsRememberedStillShowsEveryChange(t *testing.T) {
	t.Parallel()
	p, run := cachingProject(t)
	task := `copy { src = "packed/app/large" ; dest = "dest/large" ; remote_src = true }`
	require.Equal(t, "changed", run(task))
	for _, edited := range []string{"dest/large", "packed/app/large"} {
		require.Equal(t, "ok", run(task))
		entries, _ := filepath.Glob(p.Path("tmp/*/sum-sha256-*"))
		require.GreaterOrEqual(t, len(entries), 2)
		p.Must("sh", "-c", editUnseen, edited)
		require.Equal(t, "changed", run(task))
		require.Equal(t, p.Read("packed/app/large"), p.Read("dest/large"))
	}
}

func TestNothingOfAVaultsArchiveIsRemembered(t *testing.T) {
	t.Parallel()
	p, run := cachingProject(t)
	p.Write("password", "a password\n")
	p.Must("runner", "vault", "encrypt", "--vault-password-file", "password", "a.tar")
	require.Equal(t, "changed", run(`unarchive { src = "a.tar" ; dest = "dest" }`, "--vault-password-file", "password"))
	entries, err := os.ReadDir(p.Path("tmp"))
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestASourceThatIsEditedDuringTheRunIsReadAgain(t *testing.T) {
	t.Parallel()
	p, _ := cachingProject(t)
	p.Write("edit.sh", strings.ReplaceAll(editUnseen, "$0", "packed/app/large")+"; tar -C packed -cf a.tar app")
	tasks := []labtest.ContractCase{
		{Name: "copy", Module: `copy { src = "packed/app/large" ; dest = "copied" }`},
		{Name: "unarchive", Module: `unarchive { src = "a.tar" ; dest = "dest" }`},
		{Name: "edit", Module: `command { argv = ["sh", "edit.sh"] }`},
	}
	p.Write("site.hcl", labtest.PlayOf(append(tasks, tasks[:2]...), ""))
	require.Equal(t, 5, p.Run("-i", "h,", "-c", "local", "site.hcl").Changed)
	require.Equal(t, p.Read("packed/app/large"), p.Read("copied"))
	require.Equal(t, p.Tree("packed"), p.Tree("dest"))
}

// The tree is large enough for all that is done only for many files.
func TestALargeTreeIsCopiedAndRepaired(t *testing.T) {
	t.Parallel()
	p, run := cachingProject(t)
	p.Must("sh", "-c", `for d in a a/b .c; do mkdir -p tree/$d; for n in $(seq 200); do echo $d $n >tree/$d/$n; done; done; cp a.tar tree/a`)
	task := `copy { src = "tree/" ; dest = "new/copy" ; mode = "preserve" }`
	for _, drift := range []string{"true", "echo a 8 >new/copy/a/7", "rm new/copy/a/b/9", "rm -r new/copy/a/b", "chmod 600 new/copy/.c/5"} {
		p.Must("sh", "-c", drift)
		require.Equal(t, "changed", run(task, "--check"), drift)
		require.Equal(t, "changed", run(task), drift)
		require.Equal(t, p.Tree("tree"), p.Tree("new/copy"), drift)
		require.Equal(t, "ok", run(task), drift)
	}
}

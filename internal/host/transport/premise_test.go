//go:build linux

package transport

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNothingIsDoneOnAPremiseThatNoLongerHolds(t *testing.T) {
	create := func(name string) error { return os.WriteFile(name, []byte("new"), 0o644) }
	link := func(name string) error {
		_ = os.Rename(name, name+".moved")
		return os.Symlink(name+".moved", name)
	}
	chmod := func(mode fs.FileMode) func(string) error {
		return func(name string) error { return os.Chmod(name, mode) }
	}
	withEachToolbox(t, func(t *testing.T, shell *Shell, _ string) {
		for i, c := range []struct {
			kind    ProbeKind
			subject string
			drift   func(string) error
		}{
			{StatProbe, "missing", create}, {StatProbe, "missing", link}, {SumProbe, "missing", create}, {ReadProbe, "missing", create},
			{GlobProbe, "missing", create}, {GlobProbe, "file", os.Remove},
			{StatProbe, "file", chmod(0o600)}, {StatProbe, "file", os.Remove}, {StatProbe, "file", link}, {StatProbe, "folder", chmod(0o700)},
			{SumProbe, "file", create}, {SumProbe, "file", os.Remove}, {ReadProbe, "file", create}, {ReadProbe, "file", os.Remove},
			{FolderProbe, "folder", os.Remove}, {FolderProbe, "folder", link}, {FolderProbe, "folder", chmod(0o755 | fs.ModeSetgid)},
		} {
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(dir+"/file", []byte("old"), 0o644))
			require.NoError(t, os.Mkdir(dir+"/folder", 0o755))
			premise := Premise{Probe: Probe{Kind: c.kind, Subject: filepath.Join(dir, c.subject)}, Finding: Finding{Info: Info{Exists: true}}}
			if c.kind == SumProbe {
				premise.Probe.Detail = "sha256"
			}
			if c.kind != FolderProbe {
				found, err := shell.Look(t.Context(), []Probe{premise.Probe})
				require.NoError(t, err)
				premise.Finding = found[premise.Probe]
			}
			require.True(t, premise.IsCheap(), i)
			apply := func(name string) error {
				notes, changes := []Change{{Op: MakeDir, Path: name}}, []Change{{Op: Touch, Path: name + "/change"}}
				return shell.ApplyBatch(t.Context(), Batch{[]Premise{premise}, notes, changes})
			}
			require.NoError(t, apply(dir+"/before"), i)
			require.FileExists(t, dir+"/before/change")
			require.NoError(t, c.drift(premise.Probe.Subject))
			require.ErrorIs(t, apply(dir+"/after"), ErrChangedMeanwhile, i)
			require.NoDirExists(t, dir+"/after")
		}
	})
}

func TestNoChangeIsMadeWithoutItsNote(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		good, bad := []Change{{Op: Touch, Path: dir + "/good"}}, []Change{{Op: Touch, Path: dir + "/missing/bad"}}
		require.ErrorIs(t, shell.ApplyBatch(t.Context(), Batch{Notes: bad, Changes: good}), ErrNotNoted)
		require.NoFileExists(t, dir+"/good")
		var failed *Failed
		require.ErrorAs(t, shell.ApplyBatch(t.Context(), Batch{Notes: good, Changes: bad}), &failed)
		require.True(t, failed.Noted)
		require.Zero(t, failed.Done)
	})
}

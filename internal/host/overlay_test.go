package host

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/host/transport"
)

func localSession(t *testing.T, checkRun bool) *Session {
	machine := New((&transport.Dialer{Timeout: time.Minute}).Conn(transport.Target{Local: true}), &Clock{})
	t.Cleanup(machine.Close)
	return &Session{Machine: machine, CheckRun: checkRun}
}

// describe is all that a module can learn about the names below root.
func describe(ctx context.Context, s *Session, root string, names []string) (lines []string) {
	var probes []transport.Probe
	for _, name := range names {
		for _, kind := range []transport.ProbeKind{transport.StatProbe, transport.ListProbe, transport.GlobProbe, transport.ReadProbe} {
			probes = append(probes, transport.Probe{Kind: kind, Subject: root + name})
		}
		probes = append(probes, transport.Probe{Kind: transport.SumProbe, Subject: root + name, Detail: "sha1"})
	}
	_ = s.Prefetch(ctx, probes...)
	for _, probe := range probes {
		found, err := s.Look(ctx, probe)
		info, output := found.Info, strings.Split(string(found.Output), "\x00")
		if !info.IsRegular() {
			info.Size = 0
		}
		slices.Sort(output)
		lines = append(lines, fmt.Sprintf("%d %s: %v %s %o %s:%s %d %s %q %d %v", probe.Kind, probe.Subject[len(root):],
			info.Exists, info.Type, info.Mode, info.Owner, info.Group, info.Size, info.Target, output, found.Status, err))
	}
	return lines
}

// below moves a change's paths into root.
func below(root string, c transport.Change) transport.Change {
	c.Path = root + c.Path
	if c.Source != "" && c.Op != transport.Symlink {
		c.Source = root + c.Source
	}
	return c
}

// isEverPlanned is false for the changes that no module plans, since the host's tools would go into a folder or through a link.
func isEverPlanned(c transport.Change) bool {
	through, errThrough := os.Stat(c.Path)
	itself, errItself := os.Lstat(c.Path)
	source, _ := os.Lstat(c.Source)
	switch c.Op {
	case transport.HardLink:
		return (errThrough != nil || !through.IsDir()) && !os.SameFile(itself, source)
	case transport.Symlink:
		return errItself != nil || !itself.IsDir()
	case transport.Touch:
		return errThrough == nil || errItself != nil
	case transport.SetAttrs:
		return errItself == nil
	}
	return true
}

// Whatever is changed, through links, folders and hard links, the overlay shows what the real file system shows.
func TestOverlayAgreesWithTheFileSystem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	names := []string{"a", "b", "d", "l", "d/f", "l/f", "l/g", "a/f", "b/g", "d/e/f"}
	looked := append([]string{"l/", "l/../a", "*/g", "[!a]/e*"}, names...)
	pick := func() string { return names[random.IntN(len(names))] }
	run := localSession(t, false)
	for range 15 {
		check := localSession(t, true)
		realRoot, checkRoot := t.TempDir()+"/", t.TempDir()+"/"
		setup := "for root do cd $root; mkdir -m 2755 d; echo old >d/f; ln d/f a; ln -s d l; done"
		require.NoError(t, exec.Command("sh", "-c", setup, "sh", realRoot, checkRoot).Run())
		var history []string
		for step := range 10 {
			c := transport.Change{Op: transport.Op(random.IntN(7)), Path: pick(), Mode: 0o700 | random.Uint32N(0o100)}
			if c.Op == transport.HardLink || c.Op == transport.Symlink || c.Op == transport.Write && random.IntN(2) == 0 {
				c.Source = pick()
			} else if c.Op == transport.Write {
				c.Content = fmt.Append(nil, "step ", step)
			}
			if !isEverPlanned(below(realRoot, c)) {
				continue
			}
			_, notLink := os.Readlink(realRoot + c.Path)
			c.HasMode = c.Op != transport.HardLink && (c.Op != transport.SetAttrs || notLink != nil)
			history = append(history, fmt.Sprint(c.Op, " ", c.Path, " ", c.Source))
			errReal := run.Apply(t.Context(), below(realRoot, c))
			errCheck := check.Simulate(t.Context(), below(checkRoot, c))
			require.Equal(t, errReal == nil, errCheck == nil, "%q: %v; %v", history, errReal, errCheck)
		}
		require.Equal(t, describe(t.Context(), run, realRoot, looked), describe(t.Context(), check, checkRoot, looked), "%q", history)
		old, err := os.ReadFile(checkRoot + "l/f")
		require.NoError(t, err)
		require.Equal(t, "old\n", string(old))
	}
}

func TestAnUnknownOwnerFailsUnlessASkippedStepMayMakeIt(t *testing.T) {
	s := localSession(t, true)
	change := transport.Change{Op: transport.Write, Path: t.TempDir() + "/f", Content: []byte("new"), Owner: "not-yet-made"}
	require.ErrorContains(t, s.Simulate(t.Context(), change), `the host has no "not-yet-made" in passwd`)
	s.MarkUnsure()
	require.NoError(t, s.Simulate(t.Context(), change))
	found, err := s.Look(t.Context(), statProbe(change.Path))
	require.NoError(t, err)
	require.Equal(t, "not-yet-made", found.Info.Owner)
	var content bytes.Buffer
	require.NoError(t, s.Download(t.Context(), change.Path, &content))
	require.Equal(t, "new", content.String())
}

func TestFindingsLastUntilSomethingMayHaveChanged(t *testing.T) {
	first := localSession(t, false)
	file := t.TempDir() + "/f"
	exists := func() (exists, reused bool) {
		s := &Session{Machine: first.Machine}
		found, err := s.Look(t.Context(), statProbe(file))
		require.NoError(t, err)
		return found.Info.Exists, s.Distrust()
	}
	require.Equal(t, "false false", fmt.Sprint(exists()))
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.Equal(t, "false true", fmt.Sprint(exists()))
	first.clock.Tick()
	require.Equal(t, "true false", fmt.Sprint(exists()))
}

func TestAReusedFindingIsAskedAgainWithTheNextLook(t *testing.T) {
	earlier, dir := localSession(t, false), t.TempDir()
	file := statProbe(dir + "/file")
	exists := func(s *Session) bool {
		found, err := s.Look(t.Context(), file)
		require.NoError(t, err)
		return found.Info.Exists
	}
	require.False(t, exists(earlier))
	require.NoError(t, os.WriteFile(file.Subject, nil, 0o600))

	s := &Session{Machine: earlier.Machine}
	require.False(t, exists(s))
	_, err := s.Look(t.Context(), statProbe(dir+"/other"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(file.Subject))
	require.True(t, s.Distrust())
	require.True(t, exists(s), "the answer is that of the second round trip, and takes no third")
	s.Forget()
	require.False(t, exists(s))
}

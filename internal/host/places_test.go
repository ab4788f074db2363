package host

import (
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/host/transport"
)

func TestWhichChangeOutdatesWhichFinding(t *testing.T) {
	const disk, nfs = 8 << 8, 45
	thing := func(kind fs.FileMode, dev, inode int64) transport.Info {
		return transport.Info{Exists: true, Type: kind, Dev: dev, Inode: inode}
	}
	files := map[string]transport.Info{
		"/": thing(fs.ModeDir, disk, 1), "/a": thing(fs.ModeDir, disk, 2), "/b": thing(fs.ModeDir, disk, 3),
		"/a/f": thing(0, disk, 4), "/b/f": thing(0, disk, 5), "/b/hard": thing(0, disk, 4), "/b/link": thing(fs.ModeSymlink, disk, 6),
		"/bound": thing(fs.ModeDir, disk, 2), "/nfs": thing(fs.ModeDir, nfs, 7), "/nfs/f": thing(0, nfs, 8),
	}
	surveyOf := func(kernel string, probe transport.Probe) survey {
		s := survey{kernel, map[string]*transport.Info{}}
		for _, p := range withSurroundings([]transport.Probe{probe}) {
			s.stats[p.Subject] = new(files[p.Subject])
		}
		return s
	}
	on := func(kind transport.ProbeKind, name string) transport.Probe {
		return transport.Probe{Kind: kind, Subject: name}
	}
	write := func(name string) transport.Change { return transport.Change{Op: transport.Write, Path: name} }
	for name, c := range map[string]struct {
		seen     transport.Probe
		change   transport.Change
		kernels  [2]string
		outdated bool
	}{
		"the same file":               {statProbe("/a/f"), write("/a/f"), [2]string{"k", "k"}, true},
		"the same name elsewhere":     {statProbe("/b/f"), write("/a/f"), [2]string{"k", "k"}, false},
		"a neighbour":                 {statProbe("/a/f"), write("/a/new"), [2]string{"k", "k"}, false},
		"a clone of the machine":      {statProbe("/a/f"), write("/a/f"), [2]string{"k", "clone"}, false},
		"a kernel that is not known":  {statProbe("/b/f"), write("/a/f"), [2]string{"", "k"}, true},
		"a change on such a kernel":   {statProbe("/b/f"), write("/a/f"), [2]string{"k", ""}, true},
		"a hard link":                 {statProbe("/b/hard"), write("/a/f"), [2]string{"k", "k"}, true},
		"a bind mount":                {statProbe("/bound/new"), write("/a/new"), [2]string{"k", "k"}, true},
		"the folder's listing":        {on(transport.ListProbe, "/a"), write("/a/new"), [2]string{"k", "k"}, true},
		"another folder's listing":    {on(transport.ListProbe, "/b"), write("/a/new"), [2]string{"k", "k"}, false},
		"below a missing folder":      {statProbe("/a/x/y"), transport.Change{Op: transport.MakeDir, Path: "/a/x/z"}, [2]string{"k", "k"}, true},
		"below another missing one":   {statProbe("/a/x/y"), transport.Change{Op: transport.MakeDir, Path: "/a/w/y"}, [2]string{"k", "k"}, false},
		"content through a link":      {on(transport.SumProbe, "/b/link"), write("/a/f"), [2]string{"k", "k"}, true},
		"the link itself":             {statProbe("/b/link"), write("/a/f"), [2]string{"k", "k"}, false},
		"a path in a linked folder":   {statProbe("/b/link/new"), write("/a/new"), [2]string{"k", "k"}, true},
		"a path with dots":            {statProbe("/b/../b/f"), write("/a/f"), [2]string{"k", "k"}, true},
		"seen on a shared disk":       {statProbe("/nfs/f"), write("/a/f"), [2]string{"k", "server"}, true},
		"changed on a shared disk":    {statProbe("/a/f"), write("/nfs/f"), [2]string{"server", "k"}, true},
		"a folder is removed":         {statProbe("/b/f"), transport.Change{Op: transport.Remove, Path: "/a"}, [2]string{"k", "k"}, true},
		"a link is replaced":          {statProbe("/a/f"), write("/b/link"), [2]string{"k", "k"}, true},
		"a command validates":         {statProbe("/b/f"), transport.Change{Path: "/a/f", Validate: []string{"x"}}, [2]string{"k", "k"}, true},
		"a name to match":             {on(transport.GlobProbe, "/b/f"), write("/a/f"), [2]string{"k", "k"}, false},
		"a pattern to match":          {on(transport.GlobProbe, "/*/f"), write("/a/f"), [2]string{"k", "k"}, true},
		"the answer of a program":     {query("id"), write("/a/f"), [2]string{"k", "other"}, true},
		"a name in another case":      {statProbe("/a/NEW"), write("/a/new"), [2]string{"k", "k"}, true},
		"too far below what is there": {statProbe("/b/1/2/3/4"), write("/a/f"), [2]string{"k", "k"}, true},
	} {
		var clock Clock
		seen := stamp{clock.Now(), time.Now(), surveyOf(c.kernels[0], c.seen).restsOn(c.seen)}
		assert.True(t, clock.holds(seen), name)
		clock.touch(surveyOf(c.kernels[1], statProbe(c.change.Path)).changedBy(c.change))
		assert.Equal(t, c.outdated, !clock.holds(seen), name)
		clock.Tick()
		assert.False(t, clock.holds(seen), name)
	}
}

func TestAFindingGrowsOldMoreSlowlyAmongManyHosts(t *testing.T) {
	var clock Clock
	seen := stamp{time: time.Now().Add(-2 * maxAge)}
	assert.False(t, clock.holds(seen))
	clock.machines.Store(1000)
	assert.True(t, clock.holds(seen))
}

package host

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/host/transport"
)

func TestWhichWriteEndsKeptShells(t *testing.T) {
	for name, ends := range map[string]bool{
		"/srv/www/index.html": false, "/home/ann/notes.txt": false, "/var/log/app.log": false, "/etcd/member": false,
		"/etc/environment": true, "/etc/security/limits.d/a.conf": true, "/usr/lib/pam.d/sudo": true, "/var/lib/extrausers/group": true,
		"/home/ann/.bashrc": true, "/home/ann/.ssh/environment": true, "/opt/app/setup.sh": true, "/opt/app/bin/tool": true,
		"srv/relative": true, "/linked/limits.d/a.conf": true, "/srv/hard": true,
	} {
		seen := survey{"kernel", map[string]*transport.Info{}}
		for _, probe := range withSurroundings([]transport.Probe{statProbe(name)}) {
			info := transport.Info{Exists: true, Type: fs.ModeDir, Dev: 8 << 8, Links: 1}
			switch probe.Subject {
			case "/srv/hard":
				info.Type, info.Links = 0, 2
			case "/linked":
				info.Type = fs.ModeSymlink
			case name:
				info.Type = 0
			}
			seen.stats[probe.Subject] = &info
		}
		var clock Clock
		clock.touch(seen.changedBy(transport.Change{Op: transport.Write, Path: name}))
		assert.Equal(t, ends, clock.lastLoginChange().tick > 0, name)
	}
}

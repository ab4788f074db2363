package transport

import (
	"crypto/sha256"
	"fmt"
)

// Premise is an early answer that a change rests on. The host confirms it in the request that makes the change.
type Premise struct {
	Probe   Probe
	Finding Finding
	// Size is that of the file, for a checksum.
	Size int64
}

// IsCheap reports whether the host can confirm it, and for no more than it would cost to look again.
func (p Premise) IsCheap() bool { return p.write(new(script)) }

// write adds shell code that succeeds only if the answer still holds.
func (p Premise) write(b *script) (possible bool) {
	target, found := safePath(p.Probe.Subject), p.Finding
	switch p.Probe.Kind {
	case FolderProbe:
		b.call("test -d", target).call(" && ! test -L", target).call(" && ! test -g", target)
		return found.Info.Exists
	case StatProbe:
		return writeSameInfo(b, target, found.Info)
	case GlobProbe:
		if found.Status != 0 {
			b.code("! ")
		}
		b.call("r_glob", target)
		return true
	case ReadProbe:
		b.call("r_unchanged", target, fmt.Sprintf("%x", sha256.Sum256(found.Output)), "1")
		return true
	case SumProbe:
		if len(found.Output) == 0 {
			b.call("{ ! test -f", target).call(" || ! test -r", target).code("; }")
			return true
		}
		b.call("test -f", target).call(" && r_unchanged", target, string(found.Output), "1")
		return p.Probe.Detail == "sha256" && p.Size < minCachedSize
	}
	return false
}

// writeSameInfo leaves out the access time, which a look itself may move.
func writeSameInfo(b *script, target string, info Info) (possible bool) {
	const regular, folder = 0o100000, 0o040000
	mode := info.Mode | regular
	switch {
	case !info.Exists:
		b.call("r_absent", target)
		return true
	case info.IsDir():
		mode = info.Mode | folder
	case !info.IsRegular():
		return false
	}
	want := fmt.Sprintf("%x %d %d %d %d %d %d %d %d %s:%s",
		mode, info.UID, info.GID, info.Size, info.MTime, info.CTime, info.Inode, info.Links, info.Dev, info.Owner, info.Group)
	b.call(`test "$(stat -c '%f %u %g %s %Y %Z %i %h %d %U:%G'`, target).call(`)" =`, want)
	return true
}

// writePremises needs no process for what is missing, which is most of a first run.
func writePremises(b *script, premises []Premise) {
	b.code("{ :")
	for _, premise := range premises {
		premise.write(b.code(" && "))
	}
	b.code("; } 2>/dev/null")
}

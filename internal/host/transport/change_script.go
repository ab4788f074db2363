package transport

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
)

func stagePrefix(target string) string {
	dir, name := path.Split(safePath(target))
	return fmt.Sprintf("%s.runner-%.6x", dir, sha256.Sum256([]byte(name)))
}

func (s *Shell) write(b *script, c Change) {
	target, mode := safePath(c.Path), ""
	if c.HasMode {
		// Five digits make chmod clear a folder's setgid bit too.
		mode = fmt.Sprintf("%05o", c.Mode)
	}
	switch c.Op {
	case Write:
		s.writeFile(b, c, mode)
	case MakeDir:
		b.call("r_mkdir", target, mode, c.Owner, c.Group)
	case Remove:
		b.call("rm -rf", target)
	case Symlink:
		b.call("ln -sfn --", c.Source, target).call(" && r_own", target, "", c.Owner, c.Group, "-h")
	case HardLink:
		b.call("ln -f", safePath(c.Source), target).call(" && r_own", target, mode, c.Owner, c.Group)
	case SetAttrs:
		b.call("r_own", target, mode, c.Owner, c.Group, "-h")
	case Touch:
		if c.HasMode {
			b.code("umask 077; ")
		}
		if c.MTime.Set || c.ATime.Set {
			b.call("{ test -e", target).call(" || touch", target).code("; }")
		} else {
			b.call("touch", target)
		}
		b.call(" && r_own", target, mode, c.Owner, c.Group)
	}
	setTime(b, "-m", c.MTime, target)
	setTime(b, "-a", c.ATime, target)
}

func setTime(b *script, which string, to Timestamp, target string) {
	if to.Now {
		b.call(" && touch -c -h", which, target)
	} else if to.Set {
		b.call(" && touch -c -h", which, "-d", fmt.Sprint("@", to.Unix), target)
	}
}

func (s *Shell) writeFile(b *script, c Change, mode string) {
	target, prefix := safePath(c.Path), stagePrefix(c.Path)
	staged := prefix + "." + s.pid
	b.call("r_stage", prefix)
	switch {
	case c.streams():
		b.call(" && r_receive", c.SHA256)
	case c.Source != "":
		b.call(" && r_copy", safePath(c.Source))
	default:
		b.call(" && r_text", printable(c.Content))
	}
	if c.Old.IsRegular() {
		b.call(" && r_inherit", target, fmt.Sprintf("%d:%d", c.Old.UID, c.Old.GID))
	}
	b.call(" && r_own", staged, "", c.Owner, c.Group)
	if c.Old.IsRegular() && c.Old.Mode&^c.Mode != 0 {
		b.call(" && r_xattrs_narrowed", target, mode)
	} else if c.Old.IsRegular() {
		b.call(" && r_xattrs", target, staged)
	}
	b.call(" && r_own", staged, mode, "", "")
	if len(c.Validate) > 0 {
		b.code(" && r_validate")
		for _, word := range c.Validate {
			b.call("", strings.ReplaceAll(word, "%s", staged))
		}
	}
	if c.Backup != "" && (c.Old.Links > 1 || c.UnsafeWrite) {
		b.call(" && cp -p", target, safePath(c.Backup))
	} else if c.Backup != "" {
		// A second name for a file that nothing can write to any more is as good as a copy, and cannot be half-written.
		b.call(" && { ln -f", target, safePath(c.Backup)).call(" 2>/dev/null || cp -p", target, safePath(c.Backup)).code("; }")
	}
	b.call(" && { r_commit", target)
	if c.UnsafeWrite {
		b.call(" || { r_overwrite", target)
		if c.Mode != c.Old.Mode || c.Owner+c.Group != "" {
			b.call(" && r_own", target, mode, c.Owner, c.Group)
		}
		b.code("; }")
	}
	b.code("; }")
}

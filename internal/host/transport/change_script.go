package transport

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

func stagePrefix(target string) string {
	dir, name := path.Split(safePath(target))
	return fmt.Sprintf("%s.runner-%.6x", dir, sha256.Sum256([]byte(name)))
}

// staged is where this shell writes a file's new content first.
func (s *Shell) staged(target string) string { return stagePrefix(target) + "." + s.pid }

// stagedWord is that path as shell code, for a shell that has yet to tell its process id.
const stagedWord = `"$r_tmp"`

// modeWord has five digits, which make chmod clear a folder's setgid bit too.
func (c Change) modeWord() string {
	if !c.HasMode {
		return ""
	}
	return fmt.Sprintf("%05o", c.Mode)
}

func writeChange(b *script, c Change) {
	target, mode := safePath(c.Path), c.modeWord()
	switch c.Op {
	case Write:
		writeFile(b, c, mode)
	case MakeDir:
		b.call("r_mkdir", target, mode, c.Owner, c.Group)
	case Remove:
		b.code("r_prepare")
		guardEdit(b, c)
		b.call(" && rm -rf", target)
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

func writeFile(b *script, c Change, mode string) {
	b.call("r_prepare && r_stage", stagePrefix(c.Path))
	switch {
	case c.streams():
		b.call(" && r_receive", c.SHA256)
	case c.Source != "":
		b.call(" && r_copy", safePath(c.Source))
	default:
		b.call(" && r_text", printable(c.Content))
	}
	b.call(" && r_sync", safePath(c.Path))
	ownStaged(b, c, mode)
	validate(b, c)
	guardEdit(b, c)
	backUp(b, c)
	commit(b, c, mode)
}

// ownStaged gives the new file its owner, the old file's extended attributes, and its mode.
func ownStaged(b *script, c Change, mode string) {
	target := safePath(c.Path)
	if c.Old.IsRegular() {
		b.call(" && r_inherit", target, fmt.Sprintf("%d:%d", c.Old.UID, c.Old.GID))
	}
	b.call(" && r_own "+stagedWord, "", c.Owner, c.Group)
	if c.Old.IsRegular() && c.Old.Mode&^c.Mode != 0 {
		b.call(" && r_xattrs_narrowed", target, mode)
	} else if c.Old.IsRegular() {
		b.call(" && r_xattrs", target).code(" " + stagedWord)
	}
	b.call(" && r_own "+stagedWord, mode, "", "")
}

func validate(b *script, c Change) {
	if len(c.Validate) == 0 {
		return
	}
	b.code(" && r_validate")
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		b.call("", name+"="+c.Env[name])
	}
	b.code(" --")
	for _, word := range c.Validate {
		first, rest, hasPath := strings.Cut(word, "%s")
		b.call("", first)
		for hasPath {
			first, rest, hasPath = strings.Cut(rest, "%s")
			b.code(stagedWord).word(first)
		}
	}
}

// guardEdit stops an edit whose file has changed. The lock keeps other runs out until the change has ended.
func guardEdit(b *script, c Change) {
	if c.EditedFrom == "" {
		return
	}
	b.call(" && r_lock", stagePrefix(c.Path)+"-lock")
	b.call(" && r_unchanged", safePath(c.Path), c.EditedFrom, strconv.Itoa(statusChanged))
}

func backUp(b *script, c Change) {
	if c.Backup == "" {
		return
	}
	target, backup := safePath(c.Path), safePath(c.Backup)
	if c.Old.Links > 1 || c.UnsafeWrite {
		b.call(" && cp -p", target, backup)
		return
	}
	// A second name for a file that nothing can write to any more is as good as a copy, and cannot be half-written.
	b.call(" && { ln -f", target, backup).call(" 2>/dev/null || cp -p", target, backup).code("; }")
}

func commit(b *script, c Change, mode string) {
	target := safePath(c.Path)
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

package transport

import (
	"crypto/rand"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// New files, folders and links that follow each other share their processes. They are made in a private folder beside
// where they belong, get their owners and modes there, and are then renamed into place: a new folder with all that is in it.
// Owners and modes of what exists are set together too. If any of that fails, the changes are made one by one instead.

const (
	minShared, maxShared = 3, 2000
	maxSharedBytes       = 32 * maxInline
	stagePrefixShared    = ".runner-new"
)

// onlySetsOwnerAndMode leaves out a folder that is being closed, since the order of those matters.
func (c Change) onlySetsOwnerAndMode() bool {
	closes := c.Old.IsDir() && c.HasMode && c.Mode&0o100 == 0
	return c.Op == SetAttrs && c.Old.Exists && !closes && !c.MTime.Set && !c.ATime.Set
}

func (c Change) canBeStaged() bool {
	_, name := path.Split(c.Path)
	isPlain := name != "" && name != "." && name != ".." && !c.Old.Exists && !c.ATime.Set
	if c.Op == Write {
		return isPlain && c.HasMode && !c.streams() && c.Validate == nil && c.Backup+c.EditedFrom == ""
	}
	return isPlain && !c.MTime.Set && (c.Op == MakeDir || c.Op == Symlink)
}

// countShared says how many of the first changes are made together. It is 0 if they are too few to gain by it.
func countShared(changes []Change) int {
	canShare := Change.canBeStaged
	if changes[0].Op == SetAttrs {
		canShare = Change.onlySetsOwnerAndMode
	}
	count, size := 0, 0
	for count < min(len(changes), maxShared) && size < maxSharedBytes && canShare(changes[count]) {
		size += len(changes[count].Content)
		count++
	}
	if count < minShared {
		return 0
	}
	return count
}

// stage is the private folder for the new entries of a folder that exists.
type stage struct {
	// folder ends in a slash. prefix is the private folder's path, less the shell's process id.
	folder, prefix string
	// entries go straight into the folder.
	entries []*staged
}

// staged is a change, and its place in a stage. With no stage, it is made at its own path.
type staged struct {
	*Change
	stage *stage
	name  string
	depth int
}

func (s *staged) write(b *script) {
	if s.stage == nil {
		b.call("", s.path())
		return
	}
	b.call("", s.stage.prefix).code("$$").word(s.name)
}

func (s *staged) path() string {
	if s.stage == nil {
		return safePath(s.Path)
	}
	return s.stage.prefix + s.name
}

// layOut returns the stages, each as an entry with no name, and the place of each change.
func layOut(changes []Change) (stages, all []*staged) {
	token := rand.Text()[:8]
	folders := map[string]*staged{}
	for i := range changes {
		target := safePath(changes[i].Path)
		dir, name := path.Split(target)
		if folders[dir] == nil {
			folders[dir] = &staged{stage: &stage{folder: dir, prefix: dir + stagePrefixShared + "." + token + "."}}
			stages = append(stages, folders[dir])
		}
		parent := folders[dir]
		entry := &staged{Change: &changes[i], stage: parent.stage, name: parent.name + "/" + name, depth: parent.depth + 1}
		if parent.depth == 0 {
			parent.stage.entries = append(parent.stage.entries, entry)
		}
		if entry.Op == MakeDir {
			folders[target+"/"] = entry
		}
		all = append(all, entry)
	}
	return stages, all
}

func writeShared(b *script, changes []Change) {
	// The first folder may lack its parents too. And no owner or mode is set unless the first can be, which decides if the task has changed.
	first := changes[0]
	if first.Op == MakeDir || first.Op == SetAttrs {
		writeChange(b, first)
		b.code(" || exit\n")
		changes = changes[1:]
	}
	if first.Op != SetAttrs {
		writeStaged(b, changes)
		return
	}
	all := make([]*staged, len(changes))
	for i := range changes {
		all[i] = &staged{Change: &changes[i]}
	}
	runGrouped(b, all, chown)
	runGrouped(b, all, chmod)
}

func writeStaged(b *script, changes []Change) {
	stages, all := layOut(changes)
	b.code("r_umask=$(umask); r_prepare\nr_clear() {\n")
	runOn(b, stages, "", "rm", "-rf")
	b.code("}\ntrap r_clear EXIT\nr_clear_folders")
	for _, s := range stages {
		b.call("", s.stage.folder+stagePrefixShared)
	}
	runOn(b.code("\n"), stages, "", "mkdir")
	writeFolders(b, all)
	writeEntries(b, all)
	for _, s := range stages {
		b.code("r_absent")
		for _, entry := range s.stage.entries {
			b.call("", safePath(entry.Path))
		}
		b.code(" || exit\n")
	}
	for _, s := range stages {
		runOn(b, s.stage.entries, s.stage.folder, "mv", "-f")
	}
}

// writeFolders goes level by level, since what a folder passes on depends on its mode and group.
func writeFolders(b *script, all []*staged) {
	var levels [][]*staged
	for _, entry := range all {
		if entry.Op != MakeDir {
			continue
		}
		if entry.depth > len(levels) {
			levels = append(levels, nil)
		}
		levels[entry.depth-1] = append(levels[entry.depth-1], entry)
	}
	b.code("umask \"$r_umask\"\n")
	for _, level := range levels {
		runGrouped(b, level, mkdir)
		runGrouped(b, level, chown)
		runGrouped(b, level, func(c *Change) []string {
			if chown(c) == nil {
				return nil
			}
			return chmod(c)
		})
	}
	b.code("umask 077\n")
}

func writeEntries(b *script, all []*staged) {
	var entries []*staged
	for _, entry := range all {
		switch {
		case entry.Op == MakeDir:
			continue
		case entry.Op == Symlink:
			b.call("ln -sn --", entry.Source)
		case entry.Source != "":
			b.call("cat", safePath(entry.Source)).code(" >")
		default:
			b.call("printf %b", printable(entry.Content)).code(" >")
		}
		entry.write(b)
		b.code(" || exit\n")
		entries = append(entries, entry)
	}
	runGrouped(b, entries, chown)
	runGrouped(b, entries, chmod)
	runGrouped(b, entries, touch)
}

// mkdir, chown, chmod and touch return a command's first words, or none if the change does not need it.

func mkdir(c *Change) []string {
	if !c.HasMode {
		return []string{"mkdir"}
	}
	return []string{"mkdir", "-m", c.modeWord()}
}

func chown(c *Change) []string {
	switch {
	case c.Group != "":
		return []string{"chown", "-h", "--", c.Owner + ":" + c.Group}
	case c.Owner != "":
		return []string{"chown", "-h", "--", c.Owner}
	}
	return nil
}

func chmod(c *Change) []string {
	if !c.HasMode || c.Op == Symlink {
		return nil
	}
	return []string{"chmod", c.modeWord()}
}

func touch(c *Change) []string {
	if !c.MTime.Set || c.MTime.Now {
		return nil
	}
	return []string{"touch", "-c", "-m", "-d", fmt.Sprint("@", c.MTime.Unix)}
}

// runGrouped runs each command once, for all the entries that need it.
func runGrouped(b *script, entries []*staged, commandOf func(*Change) []string) {
	groups := map[string][]*staged{}
	for _, entry := range entries {
		if command := commandOf(entry.Change); command != nil {
			key := strings.Join(command, " ")
			groups[key] = append(groups[key], entry)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		runOn(b, groups[key], "", commandOf(groups[key][0].Change)...)
	}
}

// runOn runs a command on the entries. last, if given, follows them.
func runOn(b *script, entries []*staged, last string, command ...string) {
	for some := range perProcess(entries, (*staged).path) {
		b.call("", command...)
		for _, entry := range some {
			entry.write(b)
		}
		if last != "" {
			b.call("", last)
		}
		b.code(" || exit\n")
	}
}

package content

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/source"
)

// The collections that stand for ansible-core, and for that with the user's own folders before it.
const (
	Builtin = "ansible.builtin"
	Legacy  = "ansible.legacy"
)

// Name is a full name, such as community.general.ufw.
type Name struct{ Collection, Short string }

var fullName = regexp.MustCompile(`^(\w+\.\w+)\.([\w.-]+)$`)

// ParseName splits a full name. It is false for any other.
func ParseName(text string) (Name, bool) {
	parts := fullName.FindStringSubmatch(text)
	if parts == nil {
		return Name{}, false
	}
	return Name{parts[1], parts[2]}, true
}

func (n Name) String() string { return n.Collection + "." + n.Short }

// asPath turns the dots of a name into folders.
func asPath(name string) string { return strings.ReplaceAll(name, ".", "/") }

// Collection returns the folder of an installed collection, or "". Those beside ansible-core are looked at last.
func (x *Index) Collection(name string, in Search) string {
	if name == Builtin || name == Legacy {
		return ""
	}
	paths := append(below(in.PlaybookDirs, "collections"), x.Settings().CollectionsPath...)
	if dir := x.collectionAmong(paths, name); dir != "" {
		return dir
	}
	core, err := x.Core()
	if err != nil {
		return ""
	}
	return x.collectionAmong(core.SitePackages, name)
}

func (x *Index) collectionAmong(paths []string, name string) string {
	for _, root := range paths {
		if filepath.Base(root) != "ansible_collections" {
			root = source.Join(root, "ansible_collections")
		}
		if dir := source.Join(root, asPath(name)); x.IsDir(dir) {
			return dir
		}
	}
	return ""
}

// Role is a role that has been found.
type Role struct {
	// Name is the full name, if the role is in a collection.
	Name, Dir, Collection string
}

// Role looks for a role in the collections, and then in dirs.
func (x *Index) Role(name string, dirs []string, in Search) (Role, bool) {
	candidates := []string{name}
	for _, collection := range in.Collections {
		candidates = append(candidates, collection+"."+name)
	}
	for _, candidate := range candidates {
		full, dir := x.collectionOf(candidate, in)
		if dir == "" {
			continue
		}
		if dir := source.Join(dir, "roles/"+asPath(full.Short)); x.IsDir(dir) {
			return Role{Name: candidate, Dir: dir, Collection: full.Collection}, true
		}
	}
	for _, dir := range below(dirs, name) {
		if x.IsDir(dir) {
			return Role{Name: name, Dir: dir}, true
		}
	}
	return Role{}, false
}

// Playbook finds the playbook of a collection by its full name. It is "" if there is none.
func (x *Index) Playbook(name string, in Search) string {
	full, dir := x.collectionOf(name, in)
	if dir == "" {
		return ""
	}
	short := strings.TrimSuffix(strings.TrimSuffix(full.Short, ".yml"), ".yaml")
	for _, extension := range []string{".yml", ".yaml"} {
		if file := source.Join(dir, "playbooks/"+asPath(short)+extension); x.IsFile(file) {
			return file
		}
	}
	return ""
}

var collectionFolder = regexp.MustCompile(`^(.*/ansible_collections/(\w+)/(\w+))/`)

// CollectionWith names the installed collection that a file lies in, or is "".
func (x *Index) CollectionWith(file string, in Search) string {
	absolute, _ := filepath.Abs(file)
	parts := collectionFolder.FindStringSubmatch(absolute)
	if parts == nil {
		return ""
	}
	name := parts[2] + "." + parts[3]
	installed := x.Collection(name, in)
	if installed == "" {
		return ""
	}
	if absolute, _ := filepath.Abs(installed); absolute != parts[1] {
		return ""
	}
	return name
}

// collectionOf splits a full name and finds its collection. dir is "" for any other name, and if that is not installed.
func (x *Index) collectionOf(name string, in Search) (full Name, dir string) {
	full, ok := ParseName(name)
	if !ok {
		return Name{}, ""
	}
	return full, x.Collection(full.Collection, in)
}

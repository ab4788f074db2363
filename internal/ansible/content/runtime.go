package content

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/runner/runner/internal/value"
)

// runtime reads what a collection's runtime.yml has below some keys. It is null if there is nothing.
func (x *Index) runtime(collection string, in Search, keys ...string) (entry value.Value, file string, err error) {
	dir := x.home(collection, in)
	if dir == "" {
		return value.Null(), "", nil
	}
	file = filepath.Join(dir, "meta", "runtime.yml")
	if collection == Builtin {
		file = filepath.Join(dir, "config", "ansible_builtin_runtime.yml")
	}
	whole, err := x.runtimes.Get(file, func() (*outline, error) {
		text, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			return newOutline(file, nil), nil
		}
		return newOutline(file, text), err
	})
	if err != nil {
		return value.Null(), file, err
	}
	entry, err = whole.at(keys...)
	return entry, file, err
}

// Route is what a runtime.yml says of a plug-in.
type Route struct {
	File string
	// Redirect is the plug-in's new name. ActionPlugin is one that a module shares with others.
	Redirect, ActionPlugin string
	// Removed says that the plug-in is gone, and Advice what to do instead.
	Removed bool
	Advice  string
}

// Route tells whether a plug-in has moved or gone.
func (x *Index) Route(kind Kind, name Name, in Search) (Route, error) {
	entry, file, err := x.runtime(name.Collection, in, "plugin_routing", string(kind), name.Short)
	return Route{
		File: file, Redirect: entry.Field("redirect").AsString(), ActionPlugin: entry.Field("action_plugin").AsString(),
		Removed: entry.Field("tombstone").IsMap(), Advice: entry.Field("tombstone").Field("warning_text").AsString(),
	}, err
}

// GroupName gives the full name of an action group. Ansible has short names for those that were once a part of it.
func GroupName(group string) Name {
	if name, ok := ParseName(group); ok {
		return name
	}
	collection := map[string]string{
		"acme": "community.crypto", "aws": "amazon.aws", "docker": "community.docker", "k8s": "kubernetes.core", "os": "openstack.cloud",
	}[group]
	if collection == "" {
		collection = Builtin
	}
	return Name{collection, group}
}

// GroupMembers lists the full names of the modules in an action group, and in those that it extends.
func (x *Index) GroupMembers(group Name, in Search) (members []string, err error) {
	groups := []Name{group}
	for i := 0; i < len(groups); i++ {
		collection := groups[i].Collection
		named, _, err := x.runtime(collection, in, "action_groups")
		if err != nil {
			return nil, err
		}
		for _, entry := range named.Field(groups[i].Short).Items() {
			if entry.IsString() {
				members = append(members, inCollection(collection, entry.AsString()).String())
			}
			for other := range entry.Field("metadata").Field("extend_group").Leaves() {
				if name := inCollection(collection, other.AsString()); other.IsString() && !slices.Contains(groups, name) {
					groups = append(groups, name)
				}
			}
		}
	}
	return members, nil
}

// inCollection completes a short name.
func inCollection(collection, name string) Name {
	if full, ok := ParseName(name); ok {
		return full
	}
	return Name{collection, name}
}

package content

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/runner/runner/internal/value"
)

// runtime reads a collection's runtime.yml. It is null if there is none.
func (x *Index) runtime(collection string, in Search) (runtime value.Value, file string, err error) {
	dir := x.home(collection, in)
	if dir == "" {
		return value.Null(), "", nil
	}
	file = filepath.Join(dir, "meta", "runtime.yml")
	if collection == Builtin {
		file = filepath.Join(dir, "config", "ansible_builtin_runtime.yml")
	}
	runtime, err = x.runtimes.Get(file, func() (value.Value, error) {
		text, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			return value.Null(), nil
		}
		if err != nil {
			return value.Null(), err
		}
		node, problems := value.ParseYAML(file, text)
		if problems.Err() != nil {
			return value.Null(), problems
		}
		return node.Raw(), nil
	})
	return runtime, file, err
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
	runtime, file, err := x.runtime(name.Collection, in)
	entry := runtime.Field("plugin_routing").Field(string(kind)).Field(name.Short)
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
		runtime, _, err := x.runtime(collection, in)
		if err != nil {
			return nil, err
		}
		for _, entry := range runtime.Field("action_groups").Field(groups[i].Short).Items() {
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

// Package fileplan works out how a host's files differ from what a task wants, for all modules that write or edit them.
package fileplan

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// Target is a path on the host, and what is there.
type Target struct {
	Path string
	transport.Info
}

// ParentOf does not clean the path, since ".." after a link is for the host to resolve.
func ParentOf(name string) string {
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed
	}
	if strings.HasPrefix(name, "/") {
		return "/"
	}
	return "."
}

// Child joins a folder and a name without cleaning them.
func Child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// Locate expands "~" and looks at a path. With follow, the result is the end of any chain of links.
func Locate(ctx context.Context, c *module.Call, name string, follow bool) (Target, error) {
	const maxLinks = 40
	name, err := c.Host.Expand(ctx, name)
	if err != nil {
		return Target{}, err
	}
	for range maxLinks + 1 {
		found, err := c.Host.Look(ctx, module.Stat(name))
		if err != nil || !follow || !found.Info.IsLink() {
			return Target{name, found.Info}, err
		}
		if path.IsAbs(found.Info.Target) {
			name = found.Info.Target
		} else {
			name = Child(ParentOf(name), found.Info.Target)
		}
	}
	return Target{}, fmt.Errorf("%s is a link that leads back to itself", name)
}

// IsSameFile reports whether both are names of one file or folder.
func (t Target) IsSameFile(other Target) bool {
	return t.Exists && other.Exists && t.Inode == other.Inode && t.Dev == other.Dev
}

// RegularFile is Locate for a file that must be there.
func RegularFile(ctx context.Context, c *module.Call, name string) (Target, error) {
	at, err := Locate(ctx, c, name, true)
	if err == nil && !at.Exists {
		err = module.Missingf("%s does not exist on the host", name)
	} else if err == nil && !at.IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	return at, err
}

// ReadFile returns the content of a file that must be there.
func ReadFile(ctx context.Context, c *module.Call, name string) (string, error) {
	at, err := RegularFile(ctx, c, name)
	if err != nil {
		return "", err
	}
	return c.ReadText(ctx, module.Read(at.Path))
}

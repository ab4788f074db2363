package system

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fnmatch"
	"github.com/runner/runner/internal/module"
)

type installedPackage struct{ name, version, architecture string }

// installed is a host's packages, in order.
type installed []installedPackage

var apkPackage = regexp.MustCompile(`^(\S+)-(\d[^-\s]*-r\d+)$`)

// parseInstalled reads apk's "name-version", rpm's "name version architecture", and dpkg's, which ends in the status.
func parseInstalled(listing string) (packages installed) {
	for _, line := range slices.Sorted(strings.Lines(listing)) {
		if line = strings.TrimSpace(line); !strings.Contains(line, " ") {
			line = apkPackage.ReplaceAllString(line, "$1 $2 any")
		}
		if fields := strings.Fields(line); len(fields) == 3 && fields[2] != "not-installed" || len(fields) == 4 && fields[3] == "installed" {
			packages = append(packages, installedPackage{fields[0], fields[1], fields[2]})
		}
	}
	return packages
}

func installedPackages(ctx context.Context, c *module.Call, manager packageManager) (installed, error) {
	found, err := c.Host.Look(ctx, manager.list)
	if found.Status != 0 {
		err = cmp.Or(err, fmt.Errorf("cannot list the packages: %s", found.Errors))
	}
	return parseInstalled(string(found.Output)), err
}

// has takes a name or glob, perhaps with an architecture or a version, as any of the package managers spells them.
func (packages installed) has(spec string) bool {
	name, version, pinned := strings.Cut(spec, "=")
	prefix := name[:strings.IndexAny(name+"*", "*?[")]
	return slices.ContainsFunc(packages, func(p installedPackage) bool {
		if !strings.HasPrefix(p.name, prefix) && !strings.HasPrefix(prefix, p.name) || pinned && !fnmatch.Match(version, p.version) {
			return false
		}
		upstream, _, _ := strings.Cut(p.version, "-")
		return slices.ContainsFunc([]string{
			p.name, p.name + ":" + p.architecture, p.name + "." + p.architecture, p.name + "-" + upstream, p.name + "-" + p.version,
			p.name + "-" + p.version + "." + p.architecture,
		}, func(spelling string) bool {
			// "foo-*" is about packages such as foo-dev, not about the versions of foo.
			return fnmatch.Match(name, spelling) && (spelling == p.name || len(prefix) > len(p.name)+1)
		})
	})
}

package packages

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/fnmatch"
)

// installedPackage has one of dpkg's words as its status. Only rpm has the epoch apart from the version.
type installedPackage struct{ name, version, architecture, status, epoch, section string }

// installed is the packages that a host has anything of, in order.
type installed []installedPackage

func dpkgList() module.Probe {
	return module.Query("dpkg-query", "-W", "-f", "${Package}|${Version}|${Architecture}|${db:Status-Status}||${Section}\n")
}

func rpmList(root string) module.Probe {
	return module.Query("rpm", "--root", cmp.Or(root, "/"), "-qa", "--qf", "%{NAME}|%{VERSION}-%{RELEASE}|%{ARCH}|installed|%{EPOCH}|\n")
}

func apkList() module.Probe { return module.Query("apk", "info", "-v") }

var apkPackage = regexp.MustCompile(`^([^\s|]+)-(\d[^-\s]*-r\d+)$`)

func parseInstalled(listing string) (packages installed) {
	for _, line := range slices.Sorted(strings.Lines(listing)) {
		line = strings.TrimSpace(line)
		if !strings.Contains(line, "|") {
			line = apkPackage.ReplaceAllString(line, "$1|$2|any|installed||")
		}
		if f := strings.Split(strings.ReplaceAll(line, "(none)", ""), "|"); len(f) == 6 && f[3] != "not-installed" {
			packages = append(packages, installedPackage{f[0], f[1], f[2], f[3], f[4], f[5]})
		}
	}
	return packages
}

func listInstalled(ctx context.Context, c *module.Call, list module.Probe) (installed, error) {
	listing, err := c.Ask(ctx, list)
	return parseInstalled(listing), err
}

func (packages installed) where(keep func(installedPackage) bool) (kept installed) {
	for _, p := range packages {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return kept
}

// whole leaves out what is half installed, or removed but for its settings.
func (packages installed) whole() installed {
	return packages.where(func(p installedPackage) bool { return p.status == "installed" })
}

// without returns the packages that others lacks.
func (packages installed) without(others installed) installed {
	has := map[installedPackage]bool{}
	for _, p := range others {
		has[p] = true
	}
	return packages.where(func(p installedPackage) bool { return !has[p] })
}

// wish is an entry of name: a name or glob, perhaps with an architecture, and perhaps compared with a version.
type wish struct{ name, comparison, version string }

var comparedVersion = regexp.MustCompile(`^(.*?)\s*(>=|<=|=|<|>)\s*(.*)$`)

func parseWish(spec string) wish {
	if match := comparedVersion.FindStringSubmatch(spec); match != nil {
		return wish{match[1], match[2], match[3]}
	}
	return wish{name: spec}
}

func (w wish) isGlob() bool { return strings.ContainsAny(w.name, "*?[") }

func (w wish) allows(version string, compare func(a, b string) int) bool {
	if w.comparison == "" || w.comparison == "=" && fnmatch.Match(w.version, version) {
		return true
	}
	return strings.Contains(w.comparison, []string{"<", "=", ">"}[compare(version, w.version)+1])
}

// matching takes a wish as any of the package managers spells it.
func (packages installed) matching(spec string, compare func(a, b string) int) installed {
	w := parseWish(spec)
	prefix := w.name[:strings.IndexAny(w.name+"*", "*?[")]
	return packages.where(func(p installedPackage) bool {
		if !strings.HasPrefix(p.name, prefix) && !strings.HasPrefix(prefix, p.name) {
			return false
		}
		upstream, _, _ := strings.Cut(p.version, "-")
		spellings := []string{p.name, p.name + ":" + p.architecture, p.name + "." + p.architecture}
		for _, start := range []string{p.name + "-", p.name + "-" + cmp.Or(p.epoch, "0") + ":"} {
			spellings = append(spellings, start+upstream, start+p.version, start+p.version+"."+p.architecture)
		}
		version := p.version
		if p.epoch != "" && strings.Contains(w.version, ":") {
			version = p.epoch + ":" + version
		}
		return w.allows(version, compare) && slices.ContainsFunc(spellings, func(spelling string) bool {
			// "foo-*" is about packages such as foo-dev, not about the versions of foo.
			return fnmatch.Match(w.name, spelling) && (spelling == p.name || len(prefix) > len(p.name)+1)
		})
	})
}

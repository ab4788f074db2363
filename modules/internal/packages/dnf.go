package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func dnfModule() *module.Module {
	return &module.Module{
		Name:    "dnf",
		Aliases: []string{"yum", "dnf5"},
		Summary: `Installs, upgrades or removes packages with dnf. A name may also be name-1.2, "name >= 1.2", an @group, a path or a URL.`,
		Args:    slices.Concat(sharedArgs("present", "absent", "latest", "installed", "removed"), dnfArgs()),
		Results: []string{"results", "failures", "rc", "stdout", "stderr", "stdout_lines", "stderr_lines"},
		Check:   func(c *module.Call) error { return cmp.Or(checkNames(c), checkDnf(c)) },
		Probes:  func(c *module.Call) []module.Probe { return []module.Probe{rpmList(c.Args.String("installroot"))} },
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			r := request{c}
			return planWith(ctx, r, dnf{r})
		},
	}
}

func dnfArgs() []module.Arg {
	return append([]module.Arg{
		module.CommaList("enablerepo", "Repositories to use for this task."),
		module.CommaList("disablerepo", "Repositories to leave out."),
		module.CommaList("exclude", "Packages to leave out."),
		module.Line("disable_excludes", "Whose exclude settings to pass over: all, main, or a repository's."),
		module.CommaList("enable_plugin", "Plug-ins to use for this task."),
		module.CommaList("disable_plugin", "Plug-ins to leave out."),
		module.Path("conf_file", "dnf's settings."),
		module.Path("installroot", "The root folder to install in."),
		module.Word("releasever", "The release to install from."),
		module.Flag("update_only", false, "With latest, leave out the packages that are not installed."),
		module.Flag("security", false, "With latest, take only the updates that are marked as for security."),
		module.Flag("bugfix", false, "With latest, take only those that are marked as fixes."),
		module.Flag("skip_broken", false, "Pass over the packages that cannot be installed."),
		module.Flag("allowerasing", false, "Allow removing packages that are in the way."),
		module.OptionalFlag("best", "Whether to insist on the newest version."),
		module.OptionalFlag("nobest", "The opposite of best."),
		module.Flag("install_weak_deps", true, "Whether recommended packages come along."),
		module.Flag("disable_gpg_check", false, "Allow packages that are not signed."),
		module.Flag("sslverify", true, "Check the certificates of https servers."),
		module.Flag("validate_certs", true, "The same."),
		module.Flag("cacheonly", false, "Use only the lists and packages that were downloaded before."),
		module.Flag("download_only", false, "Download the packages, and install nothing."),
		module.Path("download_dir", "With download_only, where they go."),
		module.Ignored("use_backend", "the host's own dnf is run, whichever version that is."),
	}, module.Unsupported("Use package_facts, or run dnf repoquery in a command.", "list")...)
}

func checkDnf(c *module.Call) error {
	r := request{Call: c}
	if c.Args.Bool("autoremove") && c.Args.Has("state") && r.state() != "absent" {
		return errors.New("autoremove goes alone, or with the state absent")
	}
	return cmp.Or(c.Args.AtMostOne("best", "nobest"), r.needsPlainState("dnf"))
}

type dnf struct{ request }

func (m dnf) list() module.Probe { return rpmList(m.Args.String("installroot")) }

func (m dnf) listsAreDue(context.Context, *module.Result) (bool, error) {
	return m.Args.Bool("update_cache"), nil
}

func (m dnf) refresh(ctx context.Context, _ *module.Result) error {
	return m.RunAll(ctx, module.Argv(m.command("makecache", "--refresh")...))
}

func (dnf) describe(result *module.Result, gone, come installed) {
	lines := slices.Concat(resultLines("Installed", come), resultLines("Removed", gone))
	result.SetAll(map[string]value.Value{"results": value.Strings(lines), "failures": value.List()})
	if _, failed := result.Values["rc"]; !failed {
		result.Set("rc", value.Int(0))
	}
}

func resultLines(verb string, packages installed) (lines []string) {
	for _, p := range packages {
		if p.name != "gpg-pubkey" { // rpm lists its keys as packages.
			version := strings.TrimPrefix(p.epoch+":"+p.version, ":")
			lines = append(lines, fmt.Sprintf("%s: %s-%s.%s", verb, p.name, version, p.architecture))
		}
	}
	return lines
}

func (m dnf) command(words ...string) []string {
	a, argv := m.Args, []string{"dnf", "-y"}
	// What is both disabled and enabled, as with disablerepo = "*", is enabled.
	for _, option := range [][2]string{
		{"conf_file", "config"}, {"installroot", "installroot"}, {"releasever", "releasever"}, {"disablerepo", "disablerepo"},
		{"enablerepo", "enablerepo"}, {"exclude", "exclude"}, {"disable_plugin", "disableplugin"},
		{"enable_plugin", "enableplugin"},
	} {
		text := a.String(option[0])
		if a[option[0]].IsList() {
			text = strings.Join(splitNames(a.Strings(option[0])), ",")
		}
		argv = append(argv, module.Only(text != "", "--"+option[1]+"="+text)...)
	}
	// Only dnf 4 has a flag for this, but both have the setting. dnf 5 spells all as *.
	excludes := a.String("disable_excludes")
	if excludes == "all" {
		excludes = "all,*"
	}
	argv = append(argv, module.Only(excludes != "", "--setopt=disable_excludes="+excludes)...)
	best := a.Bool("best") || a.Has("nobest") && !a.Bool("nobest")
	return slices.Concat(argv, m.flag("cacheonly", "--cacheonly"),
		module.Only(a.Has("best") || a.Has("nobest"), fmt.Sprint("--setopt=best=", best)),
		module.Only(!a.Bool("install_weak_deps"), "--setopt=install_weak_deps=false"),
		module.Only(!a.Bool("sslverify") || !a.Bool("validate_certs"), "--setopt=sslverify=false"), words)
}

// adding is a command that may install. Ansible, unlike dnf itself, also wants a package's file to be signed.
func (m dnf) adding(verb string, names []string) []string {
	unsigned, downloads := m.Args.Bool("disable_gpg_check"), m.Args.Bool("download_only")
	return slices.Concat(m.command(verb), module.Only(unsigned, "--nogpgcheck"),
		module.Only(!unsigned, "--setopt=localpkg_gpgcheck=true"), m.flag("allowerasing", "--allowerasing"),
		m.flag("skip_broken", "--setopt=strict=false"), module.Only(downloads, "--downloadonly"),
		module.Only(downloads && m.Args.Has("download_dir"), "--destdir="+m.Args.String("download_dir")),
		module.Only(verb == "upgrade", slices.Concat(m.flag("security", "--security"), m.flag("bugfix", "--bugfix"))...), names)
}

// holds says whether the host has what a name asks for. Only dnf can tell for a group.
func (m dnf) holds(ctx context.Context, have installed, spec string) (bool, error) {
	if file, isFile := strings.CutSuffix(spec, ".rpm"); isFile && strings.Contains(spec, "://") {
		spec = path.Base(file)
	} else if isFile {
		inside, err := m.Ask(ctx, module.Query("rpm", "-qp", "--nosignature", "--qf", "%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}", spec))
		if err != nil {
			return false, module.Missing(err.Error())
		}
		spec = inside
	}
	newerWillDo := !m.removes() && !m.Args.Bool("allow_downgrade")
	if have.matching(spec, compareRPM) != nil || newerWillDo && hasNewer(have, spec) {
		return true, nil
	}
	if m.removes() && !path.IsAbs(spec) {
		return false, nil
	}
	found, err := m.Host.Look(ctx, module.Query("rpm", "--root", cmp.Or(m.Args.String("installroot"), "/"), "-q", "--whatprovides", spec))
	return found.Status == 0, err
}

// hasNewer is for a name such as foo-1.2, which dnf would downgrade to.
func hasNewer(have installed, spec string) bool {
	return slices.ContainsFunc(have, func(p installedPackage) bool {
		version, found := strings.CutPrefix(strings.TrimSuffix(spec, "."+p.architecture), p.name+"-")
		startsWithDigit := strings.IndexAny(version, "0123456789") == 0
		isVersion := strings.Contains(version, ".") || strings.Trim(version, "0123456789-") == "" // Not, as in foo-3d, a name.
		if !found || !startsWithDigit || !isVersion {
			return false
		}
		_, version, release := splitVersion(version)
		return compareRPM(p.version, strings.TrimSuffix(version+"-"+release, "-")) > 0
	})
}

func (m dnf) removes() bool { return m.state() == "absent" || m.Args.Bool("autoremove") }

func (m dnf) decide(ctx context.Context, have installed) (t transaction, err error) {
	due, upgradable, err := m.sortNames(ctx, have, &t)
	if err != nil {
		return t, err
	}
	switch {
	case due != nil && m.removes():
		t.run(m.command("remove", fmt.Sprint("--setopt=clean_requirements_on_remove=", m.Args.Bool("autoremove"))), due)
	case due != nil:
		t.run(m.adding("install", due))
	}
	switch {
	case m.state() == "latest" && (upgradable != nil || m.wantsEverything()):
		t.run(m.adding("upgrade", upgradable))
		t.unsure = true
	case m.Args.Bool("autoremove"):
		t.run(m.command("autoremove"))
		t.unsure = true
	}
	t.beyondList = t.due != nil && m.Args.Bool("download_only")
	return t, nil
}

// sortNames returns the names to install or remove, and those that latest would upgrade. It notes in t what will change.
func (m dnf) sortNames(ctx context.Context, have installed, t *transaction) (due, upgradable []string, err error) {
	for _, spec := range slices.DeleteFunc(m.names(), func(spec string) bool { return spec == "*" }) {
		holds, err := m.holds(ctx, have, spec)
		if err != nil {
			return nil, nil, err
		}
		isGroup := spec[0] == '@'
		onlyDnfCanTell := isGroup || !holds && strings.Contains(spec, "://")
		switch {
		case holds != m.removes() && !onlyDnfCanTell:
			upgradable = append(upgradable, spec)
		case m.state() == "latest" && m.Args.Bool("update_only"):
		case onlyDnfCanTell:
			due = append(due, spec)
			upgradable = append(upgradable, module.Only(isGroup, spec)...)
			t.unsure = true
		default:
			due = append(due, spec)
			t.due = append(t.due, spec)
		}
	}
	return due, upgradable, nil
}

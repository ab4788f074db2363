package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
)

func aptModule() *module.Module {
	return &module.Module{
		Name:    "apt",
		Summary: "Installs, upgrades or removes packages with apt-get. A version is written name=1.2*, or name>=1.2.",
		Args:    slices.Concat(sharedArgs("present", "absent", "latest", "build-dep", "fixed"), aptArgs()),
		Results: aptResults(),
		Check:   func(c *module.Call) error { return cmp.Or(checkNames(c), checkApt(c)) },
		Probes:  aptProbes,
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			r := request{c}
			return planWith(ctx, r, &apt{request: r})
		},
	}
}

func aptProbes(c *module.Call) []module.Probe {
	probes := append(listsProbes(), dpkgList(), module.Read(autoMarksFile))
	if c.Args.Has("cache_valid_time") {
		probes = append(probes, nowProbe())
	}
	return probes
}

func aptResults() []string {
	return []string{"cache_updated", "cache_update_time", "stdout", "stderr", "stdout_lines", "stderr_lines", "rc"}
}

func aptArgs() []module.Arg {
	return append(retryArgs(),
		module.Number("cache_valid_time", "Refresh the lists if they are older than this many seconds."),
		module.Path("deb", "Instead of name, a package's file on the host, or its URL.").OrEmpty(),
		module.Choice("upgrade", "Instead of name, upgrade all. Only dist and full may remove packages.", "no", "yes", "safe", "full", "dist").
			WithoutDefault(),
		module.Line("default_release", "The release to prefer, as apt-get's -t.").WithAlias("default-release"),
		module.OptionalFlag("install_recommends", "Whether recommended packages come along.").WithAlias("install-recommends"),
		module.Flag("only_upgrade", false, "Leave out the packages that are not installed."),
		module.Flag("purge", false, "When removing, remove the settings too."),
		module.Flag("fail_on_autoremove", false, "Fail rather than remove any package."),
		module.Flag("allow_unauthenticated", false, "Allow packages that are not signed.").WithAlias("allow-unauthenticated"),
		module.Flag("allow_change_held_packages", false, "Allow a change to a package that is on hold."),
		module.Flag("force", false, "Allow all that apt-get would ask about, even removing essential packages."),
		module.Flag("autoclean", false, "With nothing else to do, remove the downloaded files that no repository offers any more."),
		module.Flag("clean", false, "Remove all downloaded files. Without name, deb or upgrade, it does only that, and is a change."),
		module.Line("dpkg_options", "dpkg's options, between commas and without dashes.").WithDefault("force-confdef,force-confold"),
		module.Number("policy_rc_d", "The exit code of policy-rc.d for this task. 101 keeps packages from starting their services."),
		module.Ignored("force_apt_get", "apt-get is always used, never aptitude."),
		module.Ignored("auto_install_module_deps", "nothing has to be installed for this module."),
	)
}

func checkApt(c *module.Call) error {
	r := request{c}
	for _, spec := range r.names() {
		if !isAptPackage(parseWish(spec)) {
			return fmt.Errorf("%q is no package for apt. Write name, name=version or name>=version", spec)
		}
	}
	switch upgrades := upgradeVerb(c.Args) != nil; {
	case c.Args.Has("deb") && r.state() != "present":
		return errors.New("deb goes only with the state present")
	case c.Args.Has("deb") && upgrades, r.names() != nil && (upgrades || c.Args.Has("deb")):
		return errors.New("give only one of name, deb and upgrade")
	}
	return nil
}

// isAptPackage refuses what apt-get would take for a removal, a search or a task.
func isAptPackage(w wish) bool {
	isSpecial := strings.HasSuffix(w.name, "-") || strings.IndexAny(w.name, "?~^@") == 0
	return !isSpecial && slices.Contains([]string{"", "=", ">="}, w.comparison) && !strings.Contains(w.version, "=")
}

func upgradeVerb(a module.Args) []string {
	switch a.String("upgrade") {
	case "yes", "safe":
		return []string{"upgrade", "--with-new-pkgs"}
	case "full", "dist":
		return []string{"dist-upgrade"}
	}
	return nil
}

type apt struct {
	request
	// fetched keeps a download for the second decision.
	fetched *debFile
}

func (*apt) list() module.Probe { return dpkgList() }

// describe warns of what the task asks for in vain.
func (m *apt) describe(result *module.Result, _, _ installed) {
	passedOver := m.flag("autoclean", "autoclean")
	if chores := m.chores(); m.isHousekeeping() && chores != nil {
		passedOver = chores[1:]
	}
	if len(passedOver) > 0 {
		result.Warnings = []string{"As in Ansible, this apt task passes over " + strings.Join(passedOver, " and ") + ". Give each its own task"}
	}
}

func (m *apt) aptGet(words ...[]string) []string {
	argv := []string{
		"apt-get", "-y", "-q", "-o", "DPkg::Lock::Timeout=" + strconv.Itoa(lockTimeout(m.Args)),
		// Without this, apt-get takes a name that it does not know for a regular expression.
		"-o", "APT::Cmd::Pattern-Only=true",
	}
	for _, option := range splitNames([]string{m.Args.String("dpkg_options")}) {
		argv = append(argv, "-o", "Dpkg::Options::=--"+option)
	}
	if m.Args.Has("install_recommends") || m.Args.Has("deb") {
		argv = append(argv, "-o", fmt.Sprint("APT::Install-Recommends=", m.Args.Bool("install_recommends")))
	}
	release := m.Args.String("default_release")
	return slices.Concat(argv, module.Only(release != "", "-t", release), m.flag("force", "--force-yes"),
		m.flag("allow_change_held_packages", "--allow-change-held-packages"), slices.Concat(words...))
}

// adding has the flags of a command that may install.
func (m *apt) adding(words ...string) []string {
	return m.aptGet(m.flag("allow_unauthenticated", "--allow-unauthenticated"), m.flag("allow_downgrade", "--allow-downgrades"),
		m.flag("fail_on_autoremove", "--no-remove"), module.Only(m.state() != "build-dep", m.flag("autoremove", "--auto-remove")...),
		m.flag("only_upgrade", "--only-upgrade"), module.Only(m.state() == "fixed", "--fix-broken"), words)
}

func (m *apt) decide(ctx context.Context, have installed) (t transaction, err error) {
	if m.Args.Bool("clean") {
		t.commands = append(t.commands, module.Command{Argv: []string{"apt-get", "clean"}, Env: aptEnvironment()})
	}
	switch {
	case m.isHousekeeping():
		err = m.keepHouse(ctx, &t)
	case m.Args.Has("deb"):
		err = m.installFiles(ctx, &t, have)
	case upgradeVerb(m.Args) != nil:
		t.dependsOnLists = true
		err = m.ifItChanges(ctx, &t, m.adding(upgradeVerb(m.Args)...))
	case m.wantsEverything():
		err = m.ifItChanges(ctx, &t, m.adding("upgrade", "--with-new-pkgs"))
	case m.state() == "absent":
		err = m.remove(ctx, &t, have)
	case m.state() == "build-dep":
		err = m.ifItChanges(ctx, &t, m.adding(append([]string{"build-dep"}, m.names()...)...))
	default:
		err = m.install(ctx, &t, have.whole())
	}
	return t, err
}

// isHousekeeping reports whether the task names nothing to install, remove or upgrade.
func (m *apt) isHousekeeping() bool {
	return m.names() == nil && !m.Args.Has("deb") && upgradeVerb(m.Args) == nil
}

// chores lists what such a task asks for, in Ansible's order. Ansible does only the first.
func (m *apt) chores() []string {
	refreshes := m.Args.Bool("update_cache") || m.Args.Int("cache_valid_time") > 0
	return slices.Concat(m.flag("clean", "clean"), module.Only(refreshes, "update_cache"), m.flag("autoclean", "autoclean"),
		m.flag("autoremove", "autoremove"), module.Only(m.state() == "fixed", "fixed"))
}

func (m *apt) keepHouse(ctx context.Context, t *transaction) error {
	chores := m.chores()
	if chores == nil {
		return nil
	}
	switch chores[0] {
	case "clean":
		t.due = []string{"no downloaded files"}
		t.beyondList = true
	case "update_cache":
		t.refreshIsChange = true
	case "autoclean":
		return m.ifItChanges(ctx, t, m.aptGet([]string{"autoclean"}))
	case "autoremove":
		return m.ifItChanges(ctx, t, m.aptGet(m.flag("purge", "--purge"), []string{"autoremove"}))
	case "fixed":
		return m.ifItChanges(ctx, t, m.adding("install"))
	}
	return nil
}

func (m *apt) remove(ctx context.Context, t *transaction, have installed) error {
	var names []string
	for _, spec := range m.names() {
		for _, p := range have.matching(spec, compareDebian) {
			if p.status != "config-files" || m.Args.Bool("purge") {
				names = append(names, strings.TrimSuffix(p.name+":"+p.architecture, ":all"))
			}
		}
	}
	if names == nil {
		return nil
	}
	return m.ifItChanges(ctx, t, m.aptGet(m.flag("purge", "--purge"), m.flag("autoremove", "--auto-remove"), []string{"remove"}, names))
}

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

const autoMarksFile = "/var/lib/apt/extended_states"

var (
	simulatedStep = regexp.MustCompile(`(?m)^(Inst|Remv|Purg|Conf|Del) (\S+)(?: \[(\S+)\])?(?: \((\S+))?`)
	provider      = regexp.MustCompile(`Note, selecting '(.*)' instead of '(.*)'`)
	notLocated    = regexp.MustCompile(`E: Unable to locate package (\S+)`)
)

func (m *apt) simulate(ctx context.Context, argv []string) (string, error) {
	found, err := m.Host.Look(ctx, module.Query(append(slices.Clone(argv), "--simulate", "--quiet=0")...)) // Quiet, it names no provider.
	switch missing := notLocated.FindSubmatch(found.Errors); {
	case err != nil || found.Status == 0:
		return string(found.Output), err
	case missing != nil:
		return "", module.Missingf("No package matching '%s' is available", missing[1])
	}
	_, unmet, _ := strings.Cut(string(found.Output), "unmet dependencies:")
	return "", module.Missingf("apt-get refuses: %s%s", strings.TrimSpace(string(found.Errors)), strings.TrimRight(unmet, "\n"))
}

// ifItChanges adds a command to the transaction, unless apt-get says that it would do nothing.
func (m *apt) ifItChanges(ctx context.Context, t *transaction, argv []string) error {
	said, err := m.simulate(ctx, argv)
	steps := simulatedStep.FindAllStringSubmatch(said, -1)
	for _, step := range steps {
		verb, name, from, to := step[1], step[2], step[3], step[4]
		if !slices.Contains(t.due, name) {
			t.due = append(t.due, name)
		}
		if from != "" && verb != "Del" {
			t.diff.Before += name + " " + from + "\n"
		}
		if verb == "Inst" {
			t.diff.After += name + " " + to + "\n"
		}
		if verb == "Del" {
			t.beyondList = true
		}
	}
	if steps != nil {
		t.commands = append(t.commands, m.changing(argv))
	}
	return err
}

// withPolicy puts the host's own policy-rc.d back however the command ends.
const withPolicy = `file=/usr/sbin/policy-rc.d old=/usr/sbin/.policy-rc.d.runner
[ -e $old ] || [ ! -e $file ] || mv $file $old || exit
trap 'rm -f $file; [ ! -e $old ] || mv $old $file' EXIT
trap 'exit 1' HUP INT TERM
printf '#!/bin/sh\nexit %d\n' "$0" >$file && chmod 755 $file && "$@"`

func (m *apt) changing(argv []string) module.Command {
	return module.Command{
		Argv: append(module.Only(m.Args.Has("policy_rc_d"), "sh", "-c", withPolicy, m.Args.String("policy_rc_d")), argv...),
		Env:  aptEnvironment(),
	}
}

// aptEnvironment keeps apt from asking questions, and from translating the messages that are read here.
func aptEnvironment() map[string]string {
	return map[string]string{"DEBIAN_FRONTEND": "noninteractive", "DEBIAN_PRIORITY": "critical", "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
}

// wishes has every package that the lists know in place of a glob.
func (m *apt) wishes(ctx context.Context) (wishes []wish, err error) {
	for _, spec := range m.names() {
		w := parseWish(spec)
		if !w.isGlob() {
			wishes = append(wishes, w)
			continue
		}
		known, err := m.Ask(ctx, module.Query("apt-cache", "pkgnames", w.name[:strings.IndexAny(w.name, "*?[")]))
		matches := slices.DeleteFunc(strings.Fields(known), func(name string) bool { return !fnmatch.Match(w.name, name) })
		if err != nil || len(matches) == 0 {
			return nil, cmp.Or(err, module.Missingf("No package(s) matching '%s' available", w.name))
		}
		for _, name := range slices.Sorted(slices.Values(matches)) {
			wishes = append(wishes, wish{name, w.comparison, w.version})
		}
	}
	return wishes, nil
}

func (m *apt) install(ctx context.Context, t *transaction, have installed) error {
	wishes, err := m.wishes(ctx)
	if err != nil {
		return err
	}
	due := m.unmet(wishes, have)
	if due != nil && m.state() != "latest" {
		due = m.withoutProvided(ctx, due, have)
	}
	if len(due) > 0 && m.hasNothingNewer(ctx, due, have) {
		due = nil
	}
	if len(due) > 0 || m.state() == "fixed" {
		if err := m.ifItChanges(ctx, t, m.installing(due)); err != nil {
			return err
		}
		if err := checkLeastVersions(wishes, due, have, t.diff.After); err != nil {
			return err
		}
	}
	return m.markAsManual(ctx, t, wishes, have)
}

func (m *apt) installing(names []string) []string {
	return m.adding(append([]string{"install"}, names...)...)
}

// unmet spells the wishes that need apt-get as it takes them.
func (m *apt) unmet(wishes []wish, have installed) (due []string) {
	for _, w := range wishes {
		isInstalled := have.matching(w.name, compareDebian) != nil
		isMet := m.state() != "latest" && have.matching(w.name+w.comparison+w.version, compareDebian) != nil
		switch {
		case isMet, m.Args.Bool("only_upgrade") && !isInstalled:
		case w.comparison == "=":
			due = append(due, w.name+"="+w.version)
		default:
			due = append(due, w.name)
		}
	}
	return due
}

// withoutProvided drops the names that an installed package provides. That package must not be upgraded for them.
func (m *apt) withoutProvided(ctx context.Context, due []string, have installed) []string {
	said, _ := m.simulate(ctx, m.installing(due)) // The caller's own simulation reports a failure.
	for _, note := range provider.FindAllStringSubmatch(said, -1) {
		if have.matching(note[1], compareDebian) != nil {
			due = slices.DeleteFunc(due, func(name string) bool { return name == note[2] })
		}
	}
	return due
}

// checkLeastVersions stands in for apt-get, which has no way to ask for one.
func checkLeastVersions(wishes []wish, due []string, have installed, coming string) error {
	for _, w := range wishes {
		if w.comparison != ">=" || !slices.Contains(due, w.name) || have.matching(w.name+">="+w.version, compareDebian) != nil {
			continue
		}
		_, rest, _ := strings.Cut("\n"+coming, "\n"+w.name+" ")
		if version, _, found := strings.Cut(rest, "\n"); !found || !w.allows(version, compareDebian) {
			return module.Missingf("no available installation candidate for %s>=%s", w.name, w.version)
		}
	}
	return nil
}

// markAsManual keeps a package that is asked for, but came as a dependency, from being removed with its dependant.
func (m *apt) markAsManual(ctx context.Context, t *transaction, wishes []wish, have installed) error {
	marks, err := m.ReadText(ctx, module.Read(autoMarksFile))
	var names []string
	for _, w := range wishes {
		for _, p := range have.matching(w.name, compareDebian) {
			_, rest, _ := strings.Cut("\n"+marks, "\nPackage: "+p.name+"\n")
			entry, _, _ := strings.Cut(rest, "\n\n")
			isThisOne := p.architecture == "all" || strings.Contains(entry, "Architecture: "+p.architecture)
			if isThisOne && strings.Contains(entry, "Auto-Installed: 1") {
				names = append(names, w.name)
			}
		}
	}
	if names != nil {
		t.run([]string{"apt-mark", "manual"}, names)
	}
	return err
}

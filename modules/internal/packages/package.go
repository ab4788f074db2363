package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func packageModule() *module.Module {
	ofApt, ofDnf := aptArgs(), dnfArgs()
	args := slices.Concat(sharedArgs("present", "absent", "latest", "installed", "removed", "build-dep", "fixed"),
		[]module.Arg{module.Choice("use", "The package manager.", "auto", "apt", "dnf", "apk", "yum", "dnf5")})
	for i, arg := range slices.Concat(ofApt, ofDnf) {
		if !arg.Unsupported {
			arg.Doc = map[bool]string{true: "As in apt.", false: "As in dnf."}[i < len(ofApt)]
		}
		args = append(args, arg)
	}
	return &module.Module{
		Name:    "package",
		Summary: "Installs or removes packages with apt, dnf or apk. It also takes the arguments of the host's own package module.",
		Args:    args,
		Results: slices.Concat(aptResults(), []string{"results", "failures"}),
		Check:   checkNames,
		Probes:  func(*module.Call) []module.Probe { return []module.Probe{host.ManagersProbe()} },
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			found, err := host.FindManagers(ctx, c.Host)
			r := request{c, c.Ansible}
			switch name := strings.NewReplacer("auto", found.Packages(), "yum", "dnf", "dnf5", "dnf").Replace(c.Args.String("use")); {
			case err != nil || name == "":
				return module.Plan{}, cmp.Or(err, errors.New("the host has none of apt, dnf and apk"))
			case name == "apt":
				return planWith(ctx, r, &apt{request: r}, refuseArgs(c.Args, name, ofDnf), checkApt(c))
			case name == "dnf":
				return planWith(ctx, r, dnf{r}, refuseArgs(c.Args, name, ofApt), checkDnf(c))
			}
			return planWith(ctx, r, apk{r}, refuseArgs(c.Args, "apk", slices.Concat(ofApt, ofDnf, aptAndDnfArgs())), r.needsPlainState("apk"))
		},
	}
}

func sharedArgs(states ...string) []module.Arg {
	return append([]module.Arg{
		module.CommaList("name", `The packages, or globs, each perhaps with a version. "*" with latest upgrades all.`).
			WithAlias("package", "pkg").WithCheck(func(v value.Value) (err error) {
			for _, spec := range splitNames(v.Texts()) {
				if w := parseWish(spec); spec[0] != '@' {
					err = cmp.Or(err, module.CheckWord(w.name+w.version))
				}
			}
			return err
		}),
		module.Choice("state", "What they should be; by default present.", states...).WithoutDefault(),
		module.Flag("update_cache", false, "Refresh the package lists first.").WithAlias("update-cache", "expire-cache"),
	}, aptAndDnfArgs()...)
}

func aptAndDnfArgs() []module.Arg {
	return []module.Arg{
		module.Flag("autoremove", false, "Also remove the dependencies that nothing needs any more."),
		module.Flag("allow_downgrade", false, "Allow a version that is older than the installed one.").
			WithAlias("allow-downgrade", "allow_downgrades", "allow-downgrades"),
		module.Number("lock_timeout", "How many seconds apt waits for another program's lock; by default 120. dnf waits without a limit."),
	}
}

// refuseArgs is for the arguments of another package manager than the host's.
func refuseArgs(a module.Args, manager string, foreign []module.Arg) error {
	for _, arg := range foreign {
		if a.Has(arg.Name) && !value.Equal(a[arg.Name], arg.Default) {
			return fmt.Errorf("the host has %s, which does not take %s", manager, arg.Name)
		}
	}
	return nil
}

func splitNames(items []string) (names []string) {
	for name := range strings.SplitSeq(strings.Join(items, ","), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func checkNames(c *module.Call) error {
	if r := (request{Call: c}); slices.Contains(r.names(), "*") && (r.state() != "latest" || len(r.names()) > 1) {
		return errors.New(`the name "*" must stand alone, with state "latest"`)
	}
	return nil
}

// request is a task of any of the three modules.
type request struct {
	*module.Call
	// asAnsible is false only for package in HCL, which refreshes the lists only when it needs them, and never counts that as a change.
	asAnsible bool
}

func (r request) names() []string { return splitNames(r.Args.Strings("name")) }

func (r request) state() string {
	return strings.NewReplacer("installed", "present", "removed", "absent").Replace(cmp.Or(r.Args.String("state"), "present"))
}

func (r request) wantsEverything() bool { return slices.Contains(r.names(), "*") }

func (r request) needsPlainState(manager string) error {
	if state := r.state(); state == "build-dep" || state == "fixed" {
		return fmt.Errorf("the host has %s, which has no state %s", manager, state)
	}
	return nil
}

func (r request) flag(arg string, words ...string) []string {
	return module.Only(r.Args.Bool(arg), words...)
}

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
	args := slices.Concat(sharedArgs("present", "absent", "latest", "installed", "removed", "build-dep", "fixed"),
		[]module.Arg{module.Choice("use", "The package manager.", "auto", "apt", "dnf", "apk", "yum", "dnf5")},
		withDoc("As in apt.", aptArgs()), withDoc("As in dnf.", dnfArgs()))
	return &module.Module{
		Name:    "package",
		Summary: "Installs or removes packages with apt, dnf or apk. It also takes the arguments of the host's own package module.",
		Args:    args,
		Results: slices.Concat(aptResults(), []string{"results", "failures"}),
		Check:   checkNames,
		Probes:  func(c *module.Call) []module.Probe { return append(aptProbes(c), host.ManagersProbe()) },
		Plan:    planPackage,
	}
}

func withDoc(doc string, args []module.Arg) []module.Arg {
	for i := range args {
		if !args[i].Unsupported {
			args[i].Doc = doc
		}
	}
	return args
}

func planPackage(ctx context.Context, c *module.Call) (module.Plan, error) {
	found, err := host.FindManagers(ctx, c.Host)
	if err != nil {
		return module.Plan{}, err
	}
	name := c.Args.String("use")
	if name == "auto" {
		name = found.Packages()
	}
	m, err := managerFor(request{c}, name)
	if err != nil {
		return module.Plan{}, err
	}
	return planWith(ctx, request{c}, m)
}

// managerFor also refuses what that manager cannot do.
func managerFor(r request, name string) (manager, error) {
	switch name {
	case "apt":
		return &apt{request: r}, cmp.Or(refuseArgs(r.Args, "apt", dnfArgs()), checkApt(r.Call))
	case "dnf", "dnf5", "yum":
		return dnf{r}, cmp.Or(refuseArgs(r.Args, "dnf", aptArgs()), checkDnf(r.Call))
	case "apk":
		return apk{r}, cmp.Or(refuseArgs(r.Args, "apk", slices.Concat(aptArgs(), dnfArgs(), aptAndDnfArgs())), r.needsPlainState("apk"))
	}
	return nil, errors.New("the host has none of apt, dnf and apk")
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
func refuseArgs(a module.Args, manager string, others []module.Arg) error {
	for _, arg := range others {
		if a.Has(arg.Name) && !value.Equal(a[arg.Name], arg.Default) {
			return fmt.Errorf("the host has %s, which does not take %s", manager, arg.Name)
		}
	}
	return nil
}

func splitNames(items []string) (names []string) {
	for name := range strings.SplitSeq(strings.Join(items, ","), ",") {
		name = strings.TrimSpace(name)
		if name != "" {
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
type request struct{ *module.Call }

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

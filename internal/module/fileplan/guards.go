package fileplan

import (
	"context"
	"path"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// guardProbe asks whether anything matches creates or removes.
func guardProbe(a module.Args, guard string) module.Probe {
	name := a.String(guard)
	if a.Has("chdir") && !path.IsAbs(name) && !strings.HasPrefix(name, "~") && !strings.HasPrefix(name, "$HOME/") {
		name = Child(a.String("chdir"), name)
	}
	return module.Probe{Kind: transport.GlobProbe, Subject: name}
}

// Guarded says why creates or removes holds a task back, if one does.
func Guarded(ctx context.Context, c *module.Call) (reason string, err error) {
	for _, guard := range []string{"creates", "removes"} {
		if !c.Args.Has(guard) {
			continue
		}
		probe := guardProbe(c.Args, guard)
		probe.Subject, err = c.Host.Expand(ctx, probe.Subject)
		if err != nil {
			return "", err
		}
		found, err := c.Host.Look(ctx, probe)
		switch there := found.Status == 0; {
		case err != nil:
			return "", err
		case there && guard == "creates":
			return "skipped, since " + c.Args.String(guard) + " exists", nil
		case !there && guard == "removes":
			return "skipped, since " + c.Args.String(guard) + " does not exist", nil
		}
	}
	return "", nil
}

// GuardProbes lists what Guarded will look at.
func GuardProbes(c *module.Call) (probes []module.Probe) {
	for _, guard := range []string{"creates", "removes"} {
		if c.Args.Has(guard) {
			probes = append(probes, guardProbe(c.Args, guard))
		}
	}
	return probes
}

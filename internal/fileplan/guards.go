package fileplan

import (
	"context"
	"path"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/transport"
)

// GuardProbe asks whether anything matches creates or removes.
func GuardProbe(a module.Args, guard string) module.Probe {
	name := a.String(guard)
	if a.Has("chdir") && !path.IsAbs(name) && !strings.HasPrefix(name, "~/") {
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
		probe := GuardProbe(c.Args, guard)
		if probe.Subject, err = c.Host.Expand(ctx, probe.Subject); err != nil {
			return "", err
		}
		found, err := c.Host.Look(ctx, probe)
		switch there := found.Status == 0; {
		case err != nil:
			return "", err
		case there && guard == "creates":
			return "not run, since " + probe.Subject + " exists", nil
		case !there && guard == "removes":
			return "not run, since " + probe.Subject + " does not exist", nil
		}
	}
	return "", nil
}

package host

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
)

// Managers is the system tools that a host has.
type Managers []string

// ManagersProbe asks for them.
func ManagersProbe() transport.Probe { return query("r_managers") }

// FindManagers answers that probe.
func FindManagers(ctx context.Context, s Looker) (Managers, error) {
	found, err := s.Look(ctx, ManagersProbe())
	return strings.Fields(string(found.Output)), err
}

func (m Managers) first(tools ...string) string {
	if i := slices.IndexFunc(tools, func(tool string) bool { return slices.Contains(m, tool) }); i >= 0 {
		return tools[i]
	}
	return ""
}

// Packages is "apt", "dnf", "apk" or "".
func (m Managers) Packages() string {
	return strings.TrimSuffix(m.first("apt-get", "dnf", "apk"), "-get")
}

// Services is "systemd", "openrc", "sysvinit" or "".
func (m Managers) Services() string {
	return strings.NewReplacer("rc-service", "openrc", "update-rc.d", "sysvinit").Replace(m.first("systemd", "rc-service", "update-rc.d"))
}

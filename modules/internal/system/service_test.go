package system

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/modules/internal/moduletest"
)

// hostWithUnit takes the unit's LoadState, ActiveState, and what is-enabled says.
func hostWithUnit(unit string) moduletest.Host {
	states := append(strings.Fields(unit), "")
	return moduletest.Host{Queries: map[string]string{
		"r_managers": "systemd", "systemctl is-enabled": states[2] + "\n",
		"systemctl show": "Id=real.service\nLoadState=" + states[0] + "\nActiveState=" + states[1] + "\nUnitFileState=enabled\n",
	}}
}

func TestUnits(t *testing.T) {
	for _, c := range []struct{ unit, args, want string }{
		{"loaded active enabled", "state: started, enabled: true", ""},
		{"loaded failed disabled", "state: started, enabled: true", "systemctl enable -- a; systemctl start -- a"},
		{"loaded active static", "enabled: true", ""},
		{"loaded active enabled-runtime", "enabled: true", "systemctl enable -- a"},
		{"loaded active alias", "enabled: true", ""},
		{"loaded active alias", "enabled: false", "systemctl disable -- real.service"},
		{"loaded inactive enabled", "state: reloaded", "systemctl start -- a"},
		{"loaded deactivating enabled", "state: stopped, enabled: false", "systemctl disable -- a; systemctl stop -- a"},
		{"loaded active enabled", "state: restarted, daemon_reload: true", "systemctl daemon-reload; systemctl restart -- a"},
		{"loaded active enabled", "state: stopped, enabled: false, masked: true", "systemctl mask -- a; systemctl stop -- a"},
		{"masked inactive masked", "enabled: true, masked: false", "systemctl unmask -- a; systemctl enable -- a"},
		{"loaded inactive disabled", "state: started, no_block: true", "systemctl --no-block start -- a"},
		{"not-found inactive", "masked: true", "systemctl mask -- a"},
		{"not-found inactive", "state: started", "Could not find the requested service a: host"},
		{"not-found inactive", "state: stopped", "Could not find the requested service a: host"},
		{"masked inactive masked", "masked: true, enabled: false, state: stopped", ""},
	} {
		for _, m := range Modules() {
			if m.Name == "service" || m.Name == "systemd_service" {
				plan, ran := hostWithUnit(c.unit).Do(t, m, "name: a, "+c.args)
				assert.Equal(t, c.want, ran, c)
				assert.Equal(t, strings.Fields(c.unit)[1], plan.Values["status"].Field("ActiveState").AsString())
			}
		}
	}
}

func TestServicesWithoutSystemd(t *testing.T) {
	openRC := moduletest.Host{Queries: map[string]string{"r_managers": "rc-service update-rc.d", "rc-service": ""}}
	_, ran := openRC.Do(t, serviceModule(), "name: a, state: restarted, sleep: 2, args: -v, enabled: true")
	assert.Equal(t, "rc-update add a default; rc-service a stop -v; sleep 2; rc-service a start -v", ran)
	_, ran = openRC.Do(t, serviceModule(), "name: a, masked: true")
	assert.Contains(t, ran, "need systemd")
	scripts := moduletest.Host{Files: map[string]string{"/etc/init.d/a": ""},
		Queries: map[string]string{"r_managers": "update-rc.d", "ps": "x /bin/ad"}}
	for args, want := range map[string]string{
		"state: started": "service a start", "state: started, pattern: /bin/ad": "", "enabled: false": "update-rc.d a disable",
	} {
		_, ran := scripts.Do(t, serviceModule(), "name: a, "+args)
		assert.Equal(t, want, ran, args)
	}
}

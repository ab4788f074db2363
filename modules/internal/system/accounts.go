package system

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
)

const (
	passwdFile = "/etc/passwd"
	groupFile  = "/etc/group"
	shadowFile = "/etc/shadow"
)

func accountProbes(*module.Call) []module.Probe {
	return []module.Probe{module.Read(passwdFile), module.Read(groupFile), host.ManagersProbe()}
}

// accounts is the rows of /etc/passwd or a file like it, each padded to at least seven fields.
type accounts [][]string

func readAccounts(ctx context.Context, c *module.Call, file string) (rows accounts, err error) {
	text, err := c.ReadText(ctx, module.Read(file))
	for line := range strings.Lines(text) {
		rows = append(rows, append(strings.Split(strings.TrimSuffix(line, "\n"), ":"), make([]string, 6)...))
	}
	return rows, err
}

// find returns the row with this name or, failing that, this id.
func (rows accounts) find(key string) []string {
	for _, column := range []int{0, 2} {
		if i := slices.IndexFunc(rows, func(row []string) bool { return row[column] == key }); i >= 0 {
			return rows[i]
		}
	}
	return nil
}

// managingAccounts is running for commands of the shadow tools, which BusyBox alone does not have.
func managingAccounts(ctx context.Context, c *module.Call, plan module.Plan, commands []module.Command) (module.Plan, error) {
	managers, err := managers(ctx, c)
	if err == nil && len(commands) > 0 && !slices.Contains(managers, "useradd") {
		err = module.Missingf("the host has no useradd. Install the package shadow or passwd")
	}
	return c.Running(plan, commands), err
}

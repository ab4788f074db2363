package modules

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
)

const (
	passwdFile = "/etc/passwd"
	groupFile  = "/etc/group"
	shadowFile = "/etc/shadow"
)

func accountProbes(*Call) []Probe {
	return []Probe{Read(passwdFile), Read(groupFile), host.ManagersProbe()}
}

// accounts is the rows of /etc/passwd or a file like it, each padded to at least seven fields.
type accounts [][]string

func (c *Call) accounts(ctx context.Context, file string) (rows accounts, err error) {
	text, err := c.read(ctx, Read(file))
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
func (c *Call) managingAccounts(ctx context.Context, plan Plan, commands []Command) (Plan, error) {
	managers, err := c.managers(ctx)
	if err == nil && len(commands) > 0 && !slices.Contains(managers, "useradd") {
		err = missingf("the host has no useradd. Install the package shadow or passwd")
	}
	return c.running(plan, commands), err
}

package system

import (
	"context"
	"path"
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

// The columns of those files.
const (
	nameColumn, hashColumn, idColumn                  = 0, 1, 2
	gidColumn, commentColumn, homeColumn, shellColumn = 3, 4, 5, 6
	membersColumn                                     = 3
	minColumn, maxColumn, warnColumn, inactiveColumn  = 3, 4, 5, 6
	expiresColumn, columns                            = 7, 9
)

func accountProbes(*module.Call) []module.Probe {
	return []module.Probe{module.Read(passwdFile), module.Read(groupFile), host.ManagersProbe()}
}

// account is a line of /etc/passwd or a file like it, padded with empty columns.
type account []string

type accounts []account

func parseAccounts(text string) (rows accounts) {
	for line := range strings.Lines(text) {
		rows = append(rows, append(strings.Split(strings.TrimSuffix(line, "\n"), ":"), make([]string, columns)...))
	}
	return rows
}

func readAccounts(ctx context.Context, c *module.Call, probe module.Probe) (accounts, error) {
	text, err := c.ReadText(ctx, probe)
	return parseAccounts(text), err
}

// findAccount returns the row of the task's user or group, or nil. Unless the task says local, a directory service may have it.
func findAccount(ctx context.Context, c *module.Call, file string) (account, error) {
	name := c.Args.String("name")
	rows, err := readAccounts(ctx, c, module.Read(file))
	if err == nil && rows.with(nameColumn, name) == nil && !c.Args.Bool("local") {
		rows, err = readAccounts(ctx, c, host.AccountProbe(path.Base(file), name))
	}
	return rows.with(nameColumn, name), err
}

// with returns the first row that has this text in a column, or nil.
func (rows accounts) with(column int, text string) account {
	if i := slices.IndexFunc(rows, func(row account) bool { return row[column] == text }); i >= 0 {
		return rows[i]
	}
	return nil
}

// find takes a name or, failing that, an id.
func (rows accounts) find(key string) account {
	if row := rows.with(nameColumn, key); row != nil {
		return row
	}
	return rows.with(idColumn, key)
}

// needShadowTools fails if there are commands to run and the host has only BusyBox's tools for accounts.
func needShadowTools(ctx context.Context, c *module.Call, commands []module.Command) error {
	found, err := host.FindManagers(ctx, c.Host)
	if err == nil && len(commands) > 0 && !slices.Contains(found, "useradd") {
		return module.Missingf("the host has no useradd. Install the package shadow or passwd")
	}
	return err
}

// option is a flag with the text of an argument, if that was given.
func option(a module.Args, name, flag, prefix string) []string {
	return module.Only(a.Has(name), flag, prefix+a.String(name))
}

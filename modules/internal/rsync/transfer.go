package rsync

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/shlex"
)

// way is where rsync starts, and how it gets to the other end.
type way int

const (
	// withinHost has both ends on the machine that the task runs on.
	withinHost way = iota
	// overOwnConnection starts on the control machine, and goes through runner's connection to the host.
	overOwnConnection
	// sshFromHere and sshFromDelegate have the ssh program connect.
	sshFromHere
	sshFromDelegate
)

// transfer is one task's command.
type transfer struct {
	*module.Call
	route   module.Route
	way     way
	program string
	options []string
	// near is the path where rsync starts, and far the one on the task's own host.
	near, far string
	env       map[string]string
}

func newTransfer(ctx context.Context, c *module.Call) (*transfer, error) {
	route, errRoute := c.Env.Route()
	program, errProgram := c.Env.Variable("ansible_rsync_path")
	extra, errOptions := extraOptions(c.Args)
	if err := cmp.Or(errRoute, errProgram, errOptions); err != nil {
		return nil, err
	}
	t := &transfer{
		Call: c, route: route, program: cmp.Or(program.AsString(), "rsync"), options: append(options(c.Args), extra...),
		near: c.Args.String("src"), far: c.Args.String("dest"), env: map[string]string{},
	}
	if t.pulls() {
		t.near, t.far = t.far, t.near
	}
	maps.Copy(t.env, c.Host.Environment())
	t.way = t.chooseWay()
	t.near = t.besidePlaybook(t.near)
	switch t.way {
	case withinHost:
		t.far = t.besidePlaybook(t.far)
		return t, t.expandOnHost(ctx)
	case overOwnConnection:
		t.near = source.ExpandHome(t.near)
		return t, t.useOwnConnection(ctx)
	case sshFromHere, sshFromDelegate:
		t.near = source.ExpandHome(t.near)
		t.useSSH()
	}
	return t, nil
}

func (t *transfer) pulls() bool { return t.Args.String("mode") == "pull" }

func (t *transfer) namesShell() bool {
	return slices.ContainsFunc(t.options, func(word string) bool { return strings.HasPrefix(word, "--rsh") || word == "-e" })
}

// isAddress says, as rsync does, that a colon before any slash ends the name of a host.
func isAddress(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return strings.Contains(first, ":")
}

func (t *transfer) chooseWay() way {
	a := t.Args
	delegatesToItself := t.route.Delegated && (t.Hostname == t.InventoryHostname || t.Hostname == t.route.Address)
	hasOtherPort := a.Has("dest_port") && a.Int("dest_port") != cmp.Or(t.route.Port, 22)
	switch {
	case delegatesToItself || t.route.Local && t.Env.IsLocal():
		return withinHost
	case t.route.Delegated:
		return sshFromDelegate
	case hasOtherPort || a.Has("private_key") || t.namesShell() || isAddress(t.near) || isAddress(t.far):
		return sshFromHere
	}
	return overOwnConnection
}

// besidePlaybook looks for a relative path as copy does. What is not there belongs in the playbook's folder.
func (t *transfer) besidePlaybook(name string) string {
	if path.IsAbs(name) || isAddress(name) || strings.HasPrefix(name, "~") {
		return name
	}
	found, err := t.Env.FindFile(name)
	if err != nil {
		dir, _ := t.Env.Variable("playbook_dir")
		found = filepath.Join(dir.AsString(), name)
	}
	found, _ = filepath.Abs(found)
	if strings.HasSuffix(name, "/") {
		return found + "/"
	}
	return found
}

func (t *transfer) expandOnHost(ctx context.Context) (err error) {
	t.near, err = t.Host.Expand(ctx, t.near)
	if err == nil {
		t.far, err = t.Host.Expand(ctx, t.far)
	}
	t.options = append(t.options, module.Only(t.Args.Has("rsync_path"), "--rsync-path="+t.Args.String("rsync_path"))...)
	if isAddress(t.near) || isAddress(t.far) {
		t.addShell(nil)
	}
	return err
}

// useOwnConnection starts a relative path and ~ at the login's home, also under become, as they do over ssh.
func (t *transfer) useOwnConnection(ctx context.Context) error {
	inHome, hasTilde := strings.CutPrefix(t.far+"/", "~/")
	if hasTilde {
		t.far = strings.TrimSuffix(inHome, "/")
	}
	if hasTilde || !path.IsAbs(t.far) && !strings.HasPrefix(t.far, "~") {
		out, err := t.Host.Consult(ctx, module.Command{Argv: []string{"pwd"}, AsLogin: true})
		if err != nil {
			return err
		}
		t.far = strings.TrimSuffix(string(out.Stdout), "\n") + "/" + t.far
	}
	t.far = "host:" + t.far
	t.options = slices.Concat(t.options, bridgeOptions(), module.Only(t.Args.Has("rsync_path"), "--rsync-path="+t.Args.String("rsync_path")))
	return nil
}

func (t *transfer) useSSH() {
	a, route := t.Args, t.route
	user := ""
	if a.Bool("set_remote_user") && route.User != "" {
		user = route.User + "@"
	}
	host := cmp.Or(route.Address, t.InventoryHostname)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	switch {
	case !isAddress(t.far):
		t.far = user + host + ":" + t.far
	case !strings.HasPrefix(t.far, "rsync://") && !strings.Contains(t.far, "@"):
		t.far = user + t.far
	}
	remoteProgram := a.String("rsync_path")
	if remoteProgram == "" && route.Become.User != "" && route.Become.Method == transport.Sudo {
		remoteProgram = "sudo -u " + shlex.Quote(route.Become.User) + " rsync"
	}
	t.options = append(t.options, module.Only(remoteProgram != "", "--rsync-path="+remoteProgram)...)
	t.addShell(&route.Target)
}

// addShell says how ssh is called. target is nil where the other end is not the task's host.
func (t *transfer) addShell(target *transport.Target) {
	if t.namesShell() || strings.HasPrefix(t.near, "rsync://") || strings.HasPrefix(t.far, "rsync://") {
		return
	}
	a := t.Args
	target = cmp.Or(target, &transport.Target{Port: t.route.Port})
	key := cmp.Or(a.String("private_key"), target.KeyFile)
	port := cmp.Or(a.Int("dest_port"), target.Port)
	if target.Password != "" {
		t.env["SSHPASS"] = target.Password
	}
	t.options = append(t.options, "--rsh="+strings.Join(slices.Concat(
		module.Only(target.Password != "", "sshpass -e"), []string{"ssh"},
		module.Only(!a.Bool("ssh_connection_multiplexing"), "-S none"),
		module.Only(key != "", "-i", shlex.Quote(key)),
		module.Only(port != 0, "-o Port="+strconv.Itoa(port)),
		module.Only(!a.Bool("verify_host"), "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"),
		module.Only(a.Bool("use_ssh_args"), target.Args),
	), " "))
}

func (t *transfer) words(isTrial bool) []string {
	ends := []string{t.near, t.far}
	if t.pulls() {
		slices.Reverse(ends)
	}
	return slices.Concat([]string{t.program}, module.Only(isTrial, "--dry-run"), t.options,
		[]string{"--out-format=" + itemMarker + "%i %n%L", "--"}, ends)
}

func (t *transfer) run(ctx context.Context, isTrial bool) (module.Output, error) {
	// As in Ansible, become is for the far end, unless there is none.
	command := module.Command{Argv: t.words(isTrial), Env: t.env, AsLogin: t.way != withinHost}
	switch {
	case t.way == overOwnConnection:
		return t.runBridged(ctx, command)
	case t.way == sshFromHere:
		return outputOf(ctx, localCommand(ctx, command))
	case isTrial:
		return t.Host.Consult(ctx, command)
	}
	return t.Host.Run(ctx, command)
}

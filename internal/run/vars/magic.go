package vars

import (
	"cmp"
	"net"
	"path/filepath"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func magicNames() []string {
	return []string{
		"inventory_hostname", "inventory_hostname_short", "inventory_dir", "inventory_file", "groups", "group_names", "playbook_dir",
		"role_name", "role_path", "omit", "ansible_check_mode", "ansible_diff_mode", "ansible_play_name", "ansible_play_hosts",
		"ansible_play_hosts_all", "ansible_play_batch", "ansible_run_tags", "ansible_skip_tags", "ansible_limit", "ansible_forks",
		"ansible_verbosity",
	}
}

// magic gives the variables that nothing can override.
func (r *Resolver) magic(name string) (value.Value, bool) {
	store := r.Host.store
	switch flags := &store.inputs.Flags; name {
	case "inventory_hostname":
		return value.String(r.Host.Name), true
	case "inventory_hostname_short":
		short, _, _ := strings.Cut(r.Host.Name, ".")
		if net.ParseIP(r.Host.Name) != nil {
			short = r.Host.Name
		}
		return value.String(short), true
	case "inventory_dir":
		return value.String(r.Host.Entry().Dir), true
	case "inventory_file":
		return value.String(r.Host.Entry().File), true
	case "groups", "group_names":
		if store.GroupsUnknown() {
			return value.Unknown(), true
		} else if name == "groups" {
			return r.groups(), true
		}
		return value.Strings(r.Host.Entry().Groups), true
	case "playbook_dir":
		if book := store.inputs.Playbook; book != nil && !source.IsBuiltin(book.Dir) {
			return absolute(book.Dir), true
		}
		return absolute("."), true
	case "omit":
		return value.Omitted(), true
	case "ansible_check_mode":
		return value.Bool(flags.Check), true
	case "ansible_diff_mode":
		return value.Bool(flags.Diff), true
	case "ansible_verbosity":
		return value.Int(flags.Verbosity), true
	case "ansible_forks":
		return value.Int(flags.Forks), true
	case "ansible_run_tags":
		return value.Strings(strings.Split(cmp.Or(strings.Join(flags.Tags, ","), "all"), ",")), true
	case "ansible_skip_tags":
		return value.Strings(flags.SkipTags), true
	case "ansible_limit":
		return value.String(flags.Limit), flags.Limit != ""
	}
	return r.playMagic(name)
}

func (r *Resolver) playMagic(name string) (value.Value, bool) {
	switch {
	case r.Step == nil:
	case name == "ansible_play_name":
		return value.String(r.Play.Name), true
	case name == "role_name" && r.Step.Role != nil:
		return value.String(r.Step.Role.Name), true
	case name == "role_path" && r.Step.Role != nil:
		return absolute(r.Step.Role.Dir), true
	case r.PlayHosts == nil:
	case name == "ansible_play_hosts_all":
		return r.PlayHosts.AllHosts(), true
	case name == "ansible_play_hosts":
		return r.PlayHosts.ActiveHosts(), true
	case name == "ansible_play_batch":
		return r.PlayHosts.BatchHosts(), true
	}
	return value.Null(), false
}

func absolute(dir string) value.Value {
	if full, err := filepath.Abs(dir); err == nil && !source.IsBuiltin(dir) {
		dir = full
	}
	return value.String(dir)
}

// fallback gives ansible_NAME when nothing defines it: a fact, or a default that Ansible has.
func (r *Resolver) fallback(name string) (*value.Node, error) {
	user := r.Host.store.inputs.Flags.User
	switch {
	case name == "managed":
		return value.Const(value.String("Ansible managed")), nil
	case name == "host" && r.Step != nil:
		return value.Const(value.String(r.Host.Name)), nil
	case name == "user" && user != "":
		return value.Const(value.String(user)), nil
	case name != "facts" && !host.IsFact(name) || r.Host.Name == "":
		return nil, nil
	case r.Facts == nil:
		return value.Const(value.Unknown()), nil
	}
	facts, err := r.Facts(r.Host)
	if err != nil || name == "facts" || !facts.IsKnown() {
		return value.Const(facts), err
	}
	fact, err := facts.Step(value.String(name), "ansible_facts")
	if value.IsUndefined(err) {
		return nil, nil
	}
	return value.Const(fact), err
}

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
	flags := &r.Host.store.inputs.Flags
	switch name {
	case "inventory_hostname":
		return value.String(r.Host.Name), true
	case "inventory_hostname_short":
		return value.String(shortName(r.Host.Name)), true
	case "inventory_dir":
		return value.String(r.Host.Entry().Dir), true
	case "inventory_file":
		return value.String(r.Host.Entry().File), true
	case "groups", "group_names":
		return r.groupMagic(name), true
	case "playbook_dir":
		return r.playbookDir(), true
	case "omit":
		return value.Omitted(), true
	case "ansible_run_tags":
		return r.fromCommandLine(strings.Split(cmp.Or(strings.Join(flags.Tags, ","), "all"), ",")), true
	case "ansible_skip_tags":
		return r.fromCommandLine(flags.SkipTags), true
	}
	if v, ok := flags.magic(name); ok {
		return v, true
	}
	return r.playMagic(name)
}

// fromCommandLine is a tuple from Ansible 2.19 on, and playbooks compare it with one.
func (r *Resolver) fromCommandLine(words []string) value.Value {
	list := value.Strings(words)
	if !r.IsAnsible() || r.Templating().IsOlder() {
		return list
	}
	return value.Tuple.Of(list.Items()...)
}

func shortName(hostname string) string {
	if net.ParseIP(hostname) != nil {
		return hostname
	}
	short, _, _ := strings.Cut(hostname, ".")
	return short
}

func (r *Resolver) groupMagic(name string) value.Value {
	if r.Host.store.GroupsUnknown() {
		return value.Unknown()
	}
	if name == "groups" {
		return r.groups()
	}
	return value.Strings(r.Host.Entry().Groups)
}

func (r *Resolver) playbookDir() value.Value {
	if book := r.Host.store.inputs.Playbook; book != nil && !source.IsBuiltin(book.Dir) {
		return absolute(book.Dir)
	}
	return absolute(".")
}

func (f *Flags) magic(name string) (value.Value, bool) {
	switch name {
	case "ansible_check_mode":
		return value.Bool(f.Check), true
	case "ansible_diff_mode":
		return value.Bool(f.Diff), true
	case "ansible_verbosity":
		return value.Int(f.Verbosity), true
	case "ansible_forks":
		return value.Int(f.Forks), true
	case "ansible_limit":
		return value.String(f.Limit), f.Limit != ""
	}
	return value.Null(), false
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
		return r.withAdded(r.PlayHosts.AllHosts()), true
	case name == "ansible_play_hosts":
		return r.withAdded(r.PlayHosts.ActiveHosts()), true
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
	switch {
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

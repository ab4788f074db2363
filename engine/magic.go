package engine

import (
	"cmp"
	"fmt"
	"net"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

func magicNames() []string {
	return []string{
		"inventory_hostname", "inventory_hostname_short", "inventory_dir", "inventory_file", "groups", "group_names", "playbook_dir",
		"role_name", "role_path", "omit", "ansible_check_mode", "ansible_diff_mode", "ansible_play_name", "ansible_play_hosts",
		"ansible_play_hosts_all", "ansible_play_batch", "ansible_run_tags", "ansible_skip_tags", "ansible_limit", "ansible_forks",
	}
}

func (v *view) magic(name string) *value.Node {
	var data any
	switch name {
	case "inventory_hostname":
		data = v.member.name
	case "inventory_hostname_short":
		if data, _, _ = strings.Cut(v.member.name, "."); net.ParseIP(v.member.name) != nil {
			data = v.member.name
		}
	case "inventory_dir":
		data = v.place().Dir
	case "inventory_file":
		data = v.place().File
	case "groups", "group_names":
		if v.walk != nil && v.walk.groupsPending {
			data = cty.DynamicVal
		} else if data = v.place().Groups; name == "groups" {
			return v.inventory.Load().Groups()
		}
	case "playbook_dir":
		dir := "."
		if v.book != nil && !source.IsBuiltin(v.book.Dir) {
			dir = v.book.Dir
		}
		data, _ = filepath.Abs(dir)
	case "omit":
	case "ansible_check_mode":
		data = v.options.Check
	case "ansible_diff_mode":
		data = v.options.Diff
	case "ansible_forks":
		data = v.options.Forks
	case "ansible_run_tags":
		data = strings.Split(cmp.Or(strings.Join(v.options.Tags, ","), "all"), ",")
	case "ansible_skip_tags":
		data = v.options.SkipTags
	default:
		if data = v.playMagic(name); data == nil {
			return nil
		}
	}
	return value.Const(value.FromGo(data))
}

func (v *view) playMagic(name string) any {
	names := func(hosts []*member, all bool) (found []string) {
		v.emitMu.Lock()
		defer v.emitMu.Unlock()
		for _, m := range hosts {
			if counts := v.recap.Hosts[m.name]; all || counts == nil || counts.Failed+counts.Unreachable == 0 {
				found = append(found, m.name)
			}
		}
		return found
	}
	switch {
	case name == "ansible_limit" && v.options.Limit != "":
		return v.options.Limit
	case v.step == nil:
	case name == "ansible_play_name":
		return v.play.Name
	case name == "ansible_play_hosts" || name == "ansible_play_hosts_all":
		return names(v.all, name != "ansible_play_hosts")
	case name == "ansible_play_batch":
		return names(v.hosts, false)
	case name == "role_name" && v.step.Role != nil:
		return v.step.Role.Name
	case name == "role_path" && v.step.Role != nil:
		if absolute, err := filepath.Abs(v.step.Role.Dir); err == nil && !source.IsBuiltin(v.step.Role.Dir) {
			return absolute
		}
		return v.step.Role.Dir
	}
	return nil
}

// fallback gives ansible_NAME when nothing defines it: a fact, or a default that Ansible has.
func (v *view) fallback(name string) (*value.Node, error) {
	switch {
	case name == "managed":
		return value.Const(cty.StringVal("Ansible managed")), nil
	case name == "host" && v.step != nil:
		return value.Const(cty.StringVal(v.member.name)), nil
	case name == "user" && v.options.User != "":
		return value.Const(cty.StringVal(v.options.User)), nil
	case name != "facts" && !host.IsFact(name) || v.member.name == "":
		return nil, nil
	}
	facts, err := v.facts()
	if err != nil || name == "facts" {
		return value.Const(facts), err
	}
	if fact, err := value.Step(facts, cty.StringVal(name), ""); err == nil {
		return value.Const(fact), nil
	}
	return nil, nil
}

func (v *view) facts() (cty.Value, error) {
	m := v.member
	if v.walk != nil || v.connecting {
		return cty.DynamicVal, nil
	}
	m.factsMu.Lock()
	defer m.factsMu.Unlock()
	if !m.facts.IsNull() {
		return m.facts, nil
	} else if v.peeking {
		return cty.DynamicVal, nil
	}
	// As in Ansible, facts are seen as the play's user, whichever task asks first.
	session, err := (&view{batch: v.batch, ctx: v.ctx, member: m, step: v.play.Step, connecting: true}).session()
	if err == nil {
		m.facts, err = session.Facts(v.ctx)
	}
	if err != nil && v.foreign {
		return cty.NilVal, fmt.Errorf("cannot gather the facts of %s: %s", m.name, err.Error())
	} else if transport.IsUnreachable(err) {
		m.lost = err
	}
	return m.facts, err
}

func (m *member) takeLost() error {
	m.factsMu.Lock()
	defer m.factsMu.Unlock()
	lost := m.lost
	m.lost = nil
	return lost
}

package engine

import (
	"cmp"
	"net"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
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
		data, _, _ = strings.Cut(v.member.name, ".")
		if net.ParseIP(v.member.name) != nil {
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
		data = v.playMagic(name)
		if data == nil {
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

package vars

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// newerName gives today's name for a connection variable that also has one with "ssh" in it, and "" for any other.
func newerName(name string) string {
	switch name {
	case "ansible_host", "ansible_ssh_host":
		return "ansible_host"
	case "ansible_user", "ansible_ssh_user":
		return "ansible_user"
	case "ansible_port", "ansible_ssh_port":
		return "ansible_port"
	case "ansible_private_key_file", "ansible_ssh_private_key_file":
		return "ansible_private_key_file"
	case "ansible_timeout", "ansible_ssh_timeout":
		return "ansible_timeout"
	}
	return ""
}

// connectionDefault gives a connection variable that is not set: by its other name, or by a keyword or a flag.
// As in Ansible, only a task has the other name, and hostvars does not.
func (r *Resolver) connectionDefault(name string) *value.Node {
	newer := newerName(name)
	if newer != "" && r.Step != nil {
		older := "ansible_ssh_" + strings.TrimPrefix(newer, "ansible_")
		if set := slices.Concat(r.Definitions(older), r.Definitions(newer)); len(set) > 0 {
			return set[0]
		}
		name = newer
	}
	user := r.Host.store.inputs.Flags.User
	switch {
	case r.hasAllMagic() && r.Play.Fallbacks[name] != nil:
		return r.Play.Fallbacks[name]
	case name == "ansible_host" && r.Step != nil:
		return value.Const(value.String(r.Host.Name))
	case name == "ansible_user" && user != "":
		return value.Const(value.String(user))
	}
	return nil
}

package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Unsupported is a setting that would change the result, and that runner does not have.
type Unsupported struct {
	// Names are as for reader.get. The last is the key in ansible.cfg.
	Names string
	// Harmless lists the values, or the items of a list, with which Ansible does as runner does.
	Harmless string
	// Refuses says that the result would surely be another. Any other gives a warning.
	Refuses bool
	Instead string
}

// extensionsSetting is harmless only with all of its usual items.
const extensionsSetting = "YAML_FILENAME_EXT yaml_valid_extensions"

// Key is the setting's name in ansible.cfg.
func (u Unsupported) Key() string { return u.Names[strings.LastIndexAny(u.Names, " .")+1:] }

// AllUnsupported lists them. A setting that is neither here nor in Settings is about Ansible's output or speed.
func AllUnsupported() []Unsupported {
	return []Unsupported{
		{"PRECEDENCE precedence", "", true, "Group variables have Ansible's usual order."},
		{"PLAYBOOK_VARS_ROOT playbook_vars_root", "top", true, "group_vars and host_vars are read beside the playbook and the inventory."},
		{"JINJA2_EXTENSIONS jinja2_extensions", "do loopcontrols", true, "Jinja has do, break and continue, and no other extension."},
		{"TRANSFORM_INVALID_GROUP_CHARS force_valid_group_names", "never ignore", true, "Groups keep their names."},
		{"NULL_REPRESENTATION null_representation", "", true, "Null prints as nothing."},
		{"SUDO_FLAGS sudo_become_plugin.flags", "-h -s -n", true, "Use become_flags."},
		{"SSH_EXECUTABLE ssh_connection.ssh_executable", "ssh /usr/bin/ssh", true, "runner has SSH built in."},
		{"FACTS_MODULES facts_modules", "smart setup", false, "Only the facts of setup are gathered."},
		{extensionsSetting, "yml yaml json", true, "Files of variables end in .yml, .yaml or .json."},
		{"INVENTORY_ENABLED inventory.enable_plugins", "host_list script auto yaml ini constructed", false,
			"An inventory is INI, YAML, a list or a program, or a YAML file that names its plug-in under the key plugin."},
		{"BECOME_ALLOW_SAME_USER privilege_escalation.become_allow_same_user", "false", false,
			"sudo is not used to become the login user."},
		{"ENABLE_TASK_DEBUGGER enable_task_debugger", "false", false, "There is no debugger."},
		{"CALLBACKS_ENABLED callback_whitelist callbacks_enabled", "profile_tasks profile_roles timer", false,
			"Callback plug-ins are not run. To follow a run from a program, use --output json."},
		{"LOG_PATH log_path", "", false, "No log is written. Use --report, or --output json."},
	}
}

func (r *reader) nameUnsupported() {
	for _, u := range AllUnsupported() {
		found, ok := r.get(u.Names)
		harmless := strings.Fields(u.Harmless)
		lacksItems := u.Names == extensionsSetting && len(split(found.text, ",")) < len(harmless)
		if !ok || isHarmless(found.text, harmless) && !lacksItems {
			continue
		}
		problem := source.Errorf(found.where, fmt.Sprintf("runner does not have the setting %s = %s", u.Key(), found.text), "%s",
			u.Instead)
		problem.Warning = !u.Refuses
		r.problems = append(r.problems, problem)
	}
}

func isHarmless(text string, harmless []string) bool {
	if yes, err := value.String(text).ToBool(); err == nil {
		text = fmt.Sprint(yes)
	}
	return !slices.ContainsFunc(strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " ")), func(item string) bool {
		return !slices.Contains(harmless, item[strings.LastIndexByte(item, '.')+1:])
	})
}

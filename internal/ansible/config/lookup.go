package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Where is the place of ansible.cfg.
func (s *Settings) Where() source.Position { return source.Line(s.File, 0) }

// ManagedFormat is ansible_managed, before its fields are filled in.
func (s *Settings) ManagedFormat() string { return cmp.Or(s.managed, "Ansible managed") }

// Lookup returns a setting by the name that the lookup config has for it. A flag of the command line does not change one.
func (s *Settings) Lookup(name string) (value.Value, bool) {
	v, ok := s.byConstant()[name]
	return v, ok
}

// LookupNames lists the names that Lookup knows.
func (s *Settings) LookupNames() []string { return slices.Sorted(maps.Keys(s.byConstant())) }

func (s *Settings) byConstant() map[string]value.Value {
	r := &reader{entries: s.entries}
	text := func(names, byDefault string) value.Value { return textOrNull(cmp.Or(r.text(names), byDefault)) }
	number := func(names string, byDefault int) value.Value { return value.Int(cmp.Or(r.number(names), byDefault)) }
	port := value.Null()
	if s.Port != "" {
		port = number("REMOTE_PORT remote_port", 0)
	}
	inventory := s.Inventory
	if inventory == nil {
		inventory = []string{"/etc/ansible/hosts"}
	}
	return map[string]value.Value{
		"CONFIG_FILE":                 absolute(s.File),
		"ANSIBLE_HOME":                absolute(r.home()),
		"COLLECTIONS_PATHS":           allAbsolute(s.CollectionsPath),
		"DEFAULT_HOST_LIST":           allAbsolute(inventory),
		"DEFAULT_ROLES_PATH":          allAbsolute(s.RolesPath),
		"DEFAULT_MODULE_PATH":         allAbsolute(s.Plugins["modules"]),
		"DEFAULT_MODULE_UTILS_PATH":   allAbsolute(s.ModuleUtils),
		"DEFAULT_ACTION_PLUGIN_PATH":  allAbsolute(s.Plugins["action"]),
		"DEFAULT_FILTER_PLUGIN_PATH":  allAbsolute(s.Plugins["filter"]),
		"DEFAULT_LOOKUP_PLUGIN_PATH":  allAbsolute(s.Plugins["lookup"]),
		"DEFAULT_TEST_PLUGIN_PATH":    allAbsolute(s.Plugins["test"]),
		"DEFAULT_VARS_PLUGIN_PATH":    allAbsolute(s.Plugins["vars"]),
		"DEFAULT_PRIVATE_KEY_FILE":    absolute(s.PrivateKey),
		"DEFAULT_VAULT_PASSWORD_FILE": absolute(r.path("VAULT_PASSWORD_FILE vault_password_file")),
		"DEFAULT_LOG_PATH":            absolute(r.path("LOG_PATH log_path")),
		"DEFAULT_REMOTE_USER":         textOrNull(s.User),
		"DEFAULT_REMOTE_PORT":         port,
		"DEFAULT_TRANSPORT":           textOrNull(cmp.Or(s.Connection, "ssh")),
		"DEFAULT_TIMEOUT":             number("TIMEOUT timeout", 10),
		"DEFAULT_FORKS":               number("FORKS forks", 5),
		"HOST_KEY_CHECKING":           value.Bool(r.flag("HOST_KEY_CHECKING host_key_checking", true)),
		"DEFAULT_BECOME":              value.Bool(s.Become),
		"DEFAULT_BECOME_USER":         textOrNull(cmp.Or(s.BecomeUser, "root")),
		"DEFAULT_BECOME_METHOD":       textOrNull(cmp.Or(s.BecomeMethod, "sudo")),
		"INTERPRETER_PYTHON":          textOrNull(cmp.Or(s.Interpreter, "auto")),
		"DEFAULT_EXECUTABLE":          textOrNull(cmp.Or(s.Executable, "/bin/sh")),
		"DEFAULT_HASH_BEHAVIOUR":      text("HASH_BEHAVIOUR hash_behaviour", "replace"),
		"DEFAULT_GATHERING":           text("GATHERING gathering", "implicit"),
		"DEFAULT_STRATEGY":            textOrNull(cmp.Or(s.Strategy, "linear")),
		"CACHE_PLUGIN":                text("CACHE_PLUGIN fact_caching", "memory"),
		"DEFAULT_MANAGED_STR":         value.String(s.ManagedFormat()),
		"DEFAULT_NO_LOG":              value.Bool(s.NoLog),
		"DEFAULT_FORCE_HANDLERS":      value.Bool(s.ForceHandlers),
		"ANY_ERRORS_FATAL":            value.Bool(s.AnyErrorsFatal),
		"INJECT_FACTS_AS_VARS":        value.Bool(!s.HidesFactVariables),
		"DIFF_ALWAYS":                 value.Bool(s.Diff),
		"TASK_TIMEOUT":                value.Int(s.TaskTimeout),
		"TAGS_RUN":                    value.Strings(s.Tags),
		"TAGS_SKIP":                   value.Strings(s.SkipTags),
	}
}

func textOrNull(text string) value.Value {
	if text == "" {
		return value.Null()
	}
	return value.String(text)
}

func absolute(path string) value.Value {
	if path != "" {
		path, _ = filepath.Abs(path)
	}
	return textOrNull(path)
}

func allAbsolute(paths []string) value.Value {
	return value.Strings(paths).MapLeaves(func(path value.Value) value.Value { return absolute(path.AsString()) })
}

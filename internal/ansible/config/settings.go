package config

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/ansible/factcache"
	"github.com/runner/runner/internal/source"
)

// Settings is those of Ansible's settings that runner honours. Zero values are left to runner's own defaults.
type Settings struct {
	// File is "" when there is no ansible.cfg.
	File string

	Inventory, RolesPath, CollectionsPath, ModuleUtils []string
	// Plugins holds the folders of plug-ins by their kind, such as "filter" or "modules".
	Plugins map[string][]string
	// VarsEnabled names the vars plug-ins that are switched on. It is nil unless it is set.
	VarsEnabled []string

	User, Port, PrivateKey, Connection, Interpreter string
	SSHArgs, SSHCommonArgs, SSHExtraArgs            string
	Timeout, Forks                                  int
	SkipsHostKeys                                   bool
	Become                                          bool
	BecomeExe, BecomeFlags                          string
	BecomeUser, BecomeMethod                        string

	VaultPasswordFiles                   []string
	PasswordFile, BecomePasswordFile     string
	AskPass, AskBecomePass, AskVaultPass bool

	Tags, SkipTags       []string
	Strategy, Executable string
	TaskTimeout          int
	// SmartGathering says that a host's facts are gathered only once.
	SmartGathering bool
	// ExplicitGathering says that a play gathers facts only if it asks to, and FactsCached that they are in a cache that runner cannot read.
	ExplicitGathering, FactsCached             bool
	Diff, NoLog, ForceHandlers, AnyErrorsFatal bool
	MayLackHandlers, MayHaveInvalidKeywords    bool
	// MergesMaps is hash_behaviour = merge, HidesFactVariables inject_facts_as_vars = false,
	// and PatternsMustMatch host_pattern_mismatch = error.
	MergesMaps, HidesFactVariables, PatternsMustMatch bool
	// IgnoredExtensions and IgnoredPatterns say which names in a folder of inventories are passed over.
	IgnoredExtensions []string
	IgnoredPatterns   []*regexp.Regexp
	// InventoryMustExist says that a source which is not there is an error.
	InventoryMustExist bool
	// NativeJinja is jinja2_native, which counts only before 2.19.
	NativeJinja bool
	// PrivateRoles and PublicRoles are private_role_vars, set to true or to false.
	PrivateRoles, PublicRoles bool

	// FactCache is nil unless fact_caching is jsonfile.
	FactCache *factcache.Cache

	managed string
	entries map[string]entry
}

// Load reads the settings. Its problems name those that would change the result, and that runner does not have.
func Load(files *source.Files) (*Settings, source.Problems) {
	r := &reader{entries: map[string]entry{}}
	r.file = r.find()
	if r.file != "" {
		text, err := files.Text(r.file)
		r.problems = append(r.problems, source.At(source.Line(r.file, 0), err)...)
		r.parse(string(text))
	}
	s := &Settings{File: r.file, entries: r.entries}
	r.readPaths(s)
	r.readInventory(s)
	r.readAccess(s)
	r.readLanguage(s)
	r.readFactCache(s)
	r.nameUnsupported()
	return s, r.problems
}

func (r *reader) home() string { return cmp.Or(r.path("HOME home"), source.ExpandHome("~/.ansible")) }

func (r *reader) readInventory(s *Settings) {
	s.PatternsMustMatch = r.choice("HOST_PATTERN_MISMATCH inventory.host_pattern_mismatch", "warning", "error", "ignore") == "error"
	s.InventoryMustExist = r.flag("INVENTORY_UNPARSED_FAILED inventory.unparsed_is_failed", false) ||
		r.flag("INVENTORY_ANY_UNPARSED_IS_FAILED inventory.any_unparsed_is_failed", false)
	s.IgnoredExtensions = split(r.text("INVENTORY_IGNORE inventory.ignore_extensions inventory_ignore_extensions"), ",")
	patterns, _ := r.get("INVENTORY_IGNORE_REGEX inventory.ignore_patterns inventory_ignore_patterns")
	for _, text := range split(patterns.text, ",") {
		pattern, err := regexp.Compile(text)
		if err != nil {
			r.problems = append(r.problems, source.At(patterns.where, err)...)
			continue
		}
		s.IgnoredPatterns = append(s.IgnoredPatterns, pattern)
	}
}

// IgnoresInInventory reports whether the settings pass over a name in a folder of inventories.
func (s *Settings) IgnoresInInventory(name string) bool {
	return slices.ContainsFunc(s.IgnoredExtensions, func(extension string) bool { return strings.HasSuffix(name, extension) }) ||
		slices.ContainsFunc(s.IgnoredPatterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
}

func (r *reader) readPaths(s *Settings) {
	home := r.home()
	usual := func(folder string) []string {
		return []string{filepath.Join(home, folder), "/usr/share/ansible/" + folder}
	}
	s.Inventory = r.paths("INVENTORY inventory", ",")
	if hosts := "/etc/ansible/hosts"; s.Inventory == nil && isFile(hosts) {
		s.Inventory = []string{hosts}
	}
	s.RolesPath = r.paths("ROLES_PATH roles_path", ":", append(usual("roles"), "/etc/ansible/roles")...)
	s.CollectionsPath = r.paths("COLLECTIONS_PATH COLLECTIONS_PATHS collections_path collections_paths", ":", usual("collections")...)
	s.ModuleUtils = r.paths("MODULE_UTILS module_utils", ":", usual("plugins/module_utils")...)
	s.VarsEnabled = split(r.text("VARS_ENABLED vars_plugins_enabled"), ",")
	s.Plugins = map[string][]string{"modules": r.paths("LIBRARY library", ":", usual("plugins/modules")...)}
	for _, kind := range []string{"action", "filter", "test", "lookup", "vars", "inventory", "callback"} {
		s.Plugins[kind] = r.paths(strings.ToUpper(kind)+"_PLUGINS "+kind+"_plugins", ":", usual("plugins/"+kind)...)
	}
}

func (r *reader) readAccess(s *Settings) {
	s.User = r.text("REMOTE_USER remote_user")
	s.Port = r.text("REMOTE_PORT remote_port")
	s.PrivateKey = r.path("PRIVATE_KEY_FILE private_key_file")
	s.Connection = r.text("TRANSPORT transport")
	s.Interpreter = r.text("PYTHON_INTERPRETER interpreter_python")
	s.SSHArgs = r.text("SSH_ARGS ssh_connection.ssh_args")
	s.SSHCommonArgs = r.text("SSH_COMMON_ARGS ssh_connection.ssh_common_args")
	s.SSHExtraArgs = r.text("SSH_EXTRA_ARGS ssh_connection.ssh_extra_args")
	s.Timeout = r.number("SSH_TIMEOUT TIMEOUT ssh_connection.timeout timeout")
	s.Forks = r.number("FORKS forks")
	s.SkipsHostKeys = !r.flag("SSH_HOST_KEY_CHECKING HOST_KEY_CHECKING ssh_connection.host_key_checking host_key_checking", true)
	s.Become = r.flag("BECOME privilege_escalation.become", false)
	s.BecomeUser = r.text("BECOME_USER privilege_escalation.become_user")
	s.BecomeMethod = r.text("BECOME_METHOD privilege_escalation.become_method")
	s.BecomeExe = r.text("BECOME_EXE privilege_escalation.become_exe")
	s.BecomeFlags = r.text("BECOME_FLAGS privilege_escalation.become_flags")
	s.AskPass = r.flag("ASK_PASS ask_pass", false)
	s.AskVaultPass = r.flag("ASK_VAULT_PASS ask_vault_pass", false)
	s.AskBecomePass = r.flag("BECOME_ASK_PASS privilege_escalation.become_ask_pass", false)
	s.PasswordFile = r.path("CONNECTION_PASSWORD_FILE connection_password_file")
	s.BecomePasswordFile = r.path("BECOME_PASSWORD_FILE become_password_file")
	if file := r.path("VAULT_PASSWORD_FILE vault_password_file"); file != "" {
		s.VaultPasswordFiles = []string{file}
	}
	for _, identity := range split(r.text("VAULT_IDENTITY_LIST vault_identity_list"), ",") {
		if strings.HasSuffix("@"+identity, "@prompt") {
			s.AskVaultPass = true
		} else {
			s.VaultPasswordFiles = append(s.VaultPasswordFiles, identity)
		}
	}
}

func (r *reader) readFactCache(s *Settings) {
	plugin := strings.TrimPrefix(r.text("CACHE_PLUGIN fact_caching"), "ansible.builtin.")
	dir := r.path("CACHE_PLUGIN_CONNECTION fact_caching_connection")
	if plugin != "jsonfile" || dir == "" {
		s.FactsCached = plugin != "" && plugin != "memory"
		return
	}
	s.FactCache = &factcache.Cache{Dir: dir, Prefix: r.text("CACHE_PLUGIN_PREFIX fact_caching_prefix"), Timeout: 24 * time.Hour}
	const timeout = "CACHE_PLUGIN_TIMEOUT fact_caching_timeout"
	if _, isSet := r.get(timeout); isSet {
		s.FactCache.Timeout = time.Duration(r.number(timeout)) * time.Second
	}
}

func (r *reader) readLanguage(s *Settings) {
	s.Tags = split(r.text("RUN_TAGS tags.run"), ",")
	s.SkipTags = split(r.text("SKIP_TAGS tags.skip"), ",")
	s.Strategy = r.text("STRATEGY strategy")
	s.managed = r.text("ansible_managed")
	s.Executable = r.text("EXECUTABLE executable")
	s.MergesMaps = r.choice("HASH_BEHAVIOUR hash_behaviour", "replace", "merge") == "merge"
	s.HidesFactVariables = !r.flag("INJECT_FACT_VARS inject_facts_as_vars", true)
	s.NativeJinja = r.flag("JINJA2_NATIVE jinja2_native", false)
	s.TaskTimeout = r.number("TASK_TIMEOUT task_timeout")
	s.ExplicitGathering = r.text("GATHERING gathering") == "explicit"
	s.SmartGathering = r.text("GATHERING gathering") == "smart"
	s.Diff = r.flag("DIFF_ALWAYS diff.always", false)
	s.NoLog = r.flag("NO_LOG no_log", false)
	s.ForceHandlers = r.flag("FORCE_HANDLERS force_handlers", false)
	s.AnyErrorsFatal = r.flag("ANY_ERRORS_FATAL any_errors_fatal", false)
	s.MayLackHandlers = !r.flag("ERROR_ON_MISSING_HANDLER error_on_missing_handler", true)
	s.MayHaveInvalidKeywords = !r.flag("INVALID_TASK_ATTRIBUTE_FAILED invalid_task_attribute_failed", true)
	s.PrivateRoles = r.flag("PRIVATE_ROLE_VARS private_role_vars", false)
	s.PublicRoles = !r.flag("PRIVATE_ROLE_VARS private_role_vars", true)
}

package packages

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func yumRepositoryModule() *module.Module {
	options := yumOptions()
	return &module.Module{
		Name:    "yum_repository",
		Summary: "Keeps a section of a .repo file for dnf. The file goes with its last section.",
		Args: slices.Concat([]module.Arg{
			module.Word("name", "The repository's id, which names its section.").AsRequired(),
			module.Line("description", "Its name for people."),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
			module.Path("file", "The file, without .repo; by default the id."),
			module.Path("reposdir", "The file's folder.").WithDefault("/etc/yum.repos.d"),
		}, options, fileplan.AttributeArgs()),
		Results: []string{"repo", "state"},
		Check: func(c *module.Call) error {
			if c.Args.String("state") == "present" &&
				(!c.Args.Has("description") || !slices.ContainsFunc([]string{"baseurl", "mirrorlist", "metalink"}, c.Args.Has)) {
				return errors.New("description is required, and one of baseurl, mirrorlist and metalink")
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe { return fileplan.EditProbes(repoFile(c.Args)) },
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			return planYumRepository(ctx, c, repoSettings(c.Args, options))
		},
	}
}

func yumOptions() []module.Arg {
	const asDnf = "As in dnf.conf(5)."
	options := []module.Arg{
		module.CommaList("baseurl", "Its addresses."), module.CommaList("gpgkey", "The addresses of its keys."),
		module.CommaList("exclude", asDnf).WithAlias("excludepkgs"), module.CommaList("includepkgs", asDnf),
		module.Line("password", asDnf).AsSecret(), module.Line("proxy_password", asDnf).AsSecret(),
		module.Line("sslcacert", asDnf).WithAlias("ca_cert"), module.Line("sslclientcert", asDnf).WithAlias("client_cert"),
		module.Line("sslclientkey", asDnf).WithAlias("client_key"), module.OptionalFlag("sslverify", asDnf).WithAlias("validate_certs"),
	}
	for name := range strings.FieldsSeq("enabled gpgcheck repo_gpgcheck skip_if_unavailable module_hotfixes countme enablegroups async " +
		"keepalive protect s3_enabled ssl_check_cert_permissions") {
		options = append(options, module.OptionalFlag(name, asDnf))
	}
	for name := range strings.FieldsSeq("mirrorlist metalink priority cost username proxy proxy_username timeout retries bandwidth " +
		"throttle ip_resolve metadata_expire metadata_expire_filter mirrorlist_expire failovermethod http_caching include gpgcakey " +
		"deltarpm_percentage deltarpm_metadata_percentage ui_repoid_vars") {
		options = append(options, module.Line(name, asDnf))
	}
	return options
}

func repoFile(a module.Args) string {
	return fileplan.Child(a.String("reposdir"), cmp.Or(a.String("file"), a.String("name"))+".repo")
}

// repoSettings is nil for a repository that should be absent.
func repoSettings(a module.Args, options []module.Arg) map[string]string {
	if a.String("state") == "absent" {
		return nil
	}
	settings := map[string]string{"name": a.String("description")}
	for _, option := range options {
		switch v := a[option.Name]; {
		case v.IsTrue():
			settings[option.Name] = "1"
		case v.Kind() == value.BoolKind:
			settings[option.Name] = "0"
		case v.IsList() && (option.Name == "baseurl" || option.Name == "gpgkey"):
			settings[option.Name] = strings.Join(v.Texts(), "\n")
		case v.IsList():
			settings[option.Name] = strings.Join(v.Texts(), " ")
		case !v.IsNull():
			settings[option.Name] = v.Text()
		}
	}
	return settings
}

// cutSection takes a section out of a file. Its settings are nil if it was not there.
func cutSection(text, id string) (rest string, settings map[string]string, others bool) {
	inside, key := false, ""
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inside = strings.HasPrefix(line, "["+id+"]")
			if inside {
				settings = map[string]string{}
				continue
			}
			others = true
		}
		switch at := strings.IndexAny(line, "=:"); {
		case !inside:
			rest += line
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			settings[key] += "\n" + trimmed
		case at > 0:
			key = strings.ToLower(strings.TrimSpace(line[:at]))
			settings[key] = strings.TrimSpace(line[at+1:])
		}
	}
	return rest, settings, others
}

// editRepoFile leaves a section alone that says the same in other spacing. One that differs goes to the end, as in Ansible.
func editRepoFile(text, id string, want map[string]string) string {
	rest, have, others := cutSection(text, id)
	switch {
	case (have == nil) == (want == nil) && maps.EqualFunc(have, want, func(a, b string) bool { return a == strings.TrimSpace(b) }):
		return text
	case want == nil && !others:
		return ""
	case want == nil:
		return rest
	case rest != "":
		rest = strings.TrimRight(rest, "\n") + "\n\n"
	}
	rest += "[" + id + "]\n"
	for _, key := range slices.Sorted(maps.Keys(want)) {
		rest += key + " = " + strings.ReplaceAll(want[key], "\n", "\n\t") + "\n"
	}
	return rest + "\n"
}

func planYumRepository(ctx context.Context, c *module.Call, want map[string]string) (plan module.Plan, err error) {
	plan.SetAll(map[string]value.Value{"repo": c.Args["name"], "state": c.Args["state"]})
	if err := fileplan.NeedParent(ctx, c, &plan, repoFile(c.Args), fileplan.Writing{}); err != nil {
		return plan, err
	}
	err = fileplan.PlanEdit(ctx, c, &plan, repoFile(c.Args), true, fileplan.WritingOf(c.Args), func(text string) (string, error) {
		return editRepoFile(text, c.Args.String("name"), want), nil
	})
	if len(plan.Files) == 1 && plan.Files[0].Op == transport.Write && len(plan.Files[0].Content) == 0 {
		plan.Files[0] = module.FileChange{Op: transport.Remove, Path: plan.Files[0].Path, EditedFrom: plan.Files[0].EditedFrom}
	}
	return plan, err
}

package system

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

const localesFile = "/etc/locale.gen"

func localeGenModule() *module.Module {
	return &module.Module{
		Name:    "locale_gen",
		Aliases: []string{"community.general.locale_gen"},
		Summary: "Makes or removes locales, with /etc/locale.gen and locale-gen.",
		Args: []module.Arg{
			module.CommaList("name", "The locales, such as en_US.UTF-8.").AsRequired(),
			module.Choice("state", "Whether they should be there.", "present", "absent"),
		},
		Results: []string{"name", "mechanism", "ubuntu_mode"},
		Probes: func(*module.Call) []module.Probe {
			return append(fileplan.EditProbes(localesFile), module.Query("locale", "-a"))
		},
		Plan: planLocales,
	}
}

// sameLocale knows that the C library lists en_US.UTF-8 as en_US.utf8.
func sameLocale(a string) func(string) bool {
	plain := func(name string) string {
		language, charset, _ := strings.Cut(name, ".")
		return language + "." + strings.ToLower(strings.ReplaceAll(charset, "-", ""))
	}
	return func(b string) bool { return plain(a) == plain(b) }
}

// localeLine finds the line of a locale and its charset, whether or not it is a comment.
func localeLine(lines []string, name string) (at int, entry string) {
	at = -1
	for i, line := range lines {
		fields := strings.Fields(strings.TrimPrefix(line, "#"))
		if len(fields) == 2 && fields[0] == name && (at < 0 || line[0] != '#') {
			at, entry = i, name+" "+fields[1]
		}
	}
	return at, entry
}

func editLocales(text, supported string, names []string, present bool) (string, error) {
	lines := slices.Collect(strings.Lines(text))
	for _, name := range names {
		at, entry := localeLine(lines, name)
		_, offered := localeLine(strings.Split(supported, "\n"), name)
		switch {
		case at >= 0 && present:
			lines[at] = entry + "\n"
		case at >= 0:
			lines[at] = "# " + entry + "\n"
		case offered == "":
			return text, module.Missingf("the locale %s is not among those that the host can make or remove", name)
		case present:
			lines = fileplan.InsertLines(lines, len(lines), offered+"\n")
		}
	}
	return strings.Join(lines, ""), nil
}

func planLocales(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	present := c.Args.String("state") == "present"
	plan.SetAll(map[string]value.Value{"name": c.Args["name"], "mechanism": value.String("glibc"), "ubuntu_mode": value.Bool(false)})
	if at, err := fileplan.Locate(ctx, c, localesFile, true); err != nil || !at.Exists {
		return plan, cmp.Or(err, module.Missingf("the host has no %s. Install the package locales", localesFile))
	}
	made, err := c.Ask(ctx, module.Query("locale", "-a"))
	due := slices.DeleteFunc(slices.Clone(c.Args.Strings("name")), func(name string) bool {
		return slices.ContainsFunc(strings.Fields(made), sameLocale(name)) == present
	})
	if err != nil || len(due) == 0 {
		return plan, err
	}
	supported, errOwn := c.ReadText(ctx, module.Read("/usr/share/i18n/SUPPORTED"))
	added, errAdded := c.ReadText(ctx, module.Read("/usr/local/share/i18n/SUPPORTED"))
	err = fileplan.PlanEdit(ctx, c, &plan, localesFile, false, fileplan.Writing{}, func(text string) (string, error) {
		return editLocales(text, supported+"\n"+added, due, present)
	})
	return c.Running(plan, []module.Command{module.Argv("locale-gen")}), cmp.Or(errOwn, errAdded, err)
}

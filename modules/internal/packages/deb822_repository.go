package packages

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func deb822Module() *module.Module {
	types := module.CommaList("types", "deb, deb-src or both.").WithCheck(func(v value.Value) error {
		if slices.ContainsFunc(v.Texts(), func(kind string) bool { return kind != "deb" && kind != "deb-src" }) {
			return errors.New("each must be deb or deb-src")
		}
		return nil
	})
	types.Default = value.Strings([]string{"deb"})
	args := []module.Arg{
		module.Line("name", "The repository's name, which its file is named after.").AsRequired().WithCheck(func(v value.Value) error {
			if sourcesName(v.AsString()) == "" {
				return errors.New("it must have a letter or a digit")
			}
			return nil
		}),
		module.Choice("state", "With absent, its file and its downloaded key go.", "present", "absent"),
		types, module.CommaList("uris", "Its addresses."), module.CommaList("suites", "Its releases."),
		module.CommaList("components", "Its parts, such as main."),
		module.Text("signed_by", "Its key: a URL, which is saved in /etc/apt/keyrings; a path on the host; fingerprints; or the key itself."),
		fileplan.ModeArg("mode", "The file's permissions.").WithDefault("0644"),
		module.Ignored("install_python_debian", "nothing has to be installed for this module."),
	}
	const asApt = "As in sources.list(5)."
	for name := range strings.FieldsSeq("enabled trusted allow_insecure allow_weak allow_downgrade_to_insecure by_hash check_date " +
		"check_valid_until pdiffs") {
		args = append(args, module.OptionalFlag(name, asApt))
	}
	return &module.Module{
		Name:    "deb822_repository",
		Summary: "Keeps a repository's .sources file, and its key. It does not refresh the package lists.",
		Args: append(args, module.CommaList("architectures", asApt), module.CommaList("languages", asApt), module.CommaList("targets", asApt),
			module.Number("date_max_future", asApt), module.Line("inrelease_path", asApt)),
		Results: fileplan.PathResults("repo", "dest", "key_filename"),
		Probes:  func(c *module.Call) []module.Probe { return fileplan.ContentProbes(deb822File(c.Args)) },
		Plan:    planDeb822,
	}
}

var (
	gapInName      = regexp.MustCompile(`[_\s]+`)
	notForFileName = regexp.MustCompile(`[^a-z0-9-]`)
	wordStart      = regexp.MustCompile(`\b[a-z]`)
)

func sourcesName(name string) string {
	return notForFileName.ReplaceAllString(gapInName.ReplaceAllString(strings.ToLower(name), "-"), "")
}

func deb822File(a module.Args) string {
	return sourcesFolder + "/" + sourcesName(a.String("name")) + ".sources"
}

// deb822Stanza has the fields in the order of the arguments' names, as Ansible writes them.
func deb822Stanza(a module.Args) string {
	var stanza strings.Builder
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if a.Has(name) && !slices.Contains([]string{"state", "mode", "install_python_debian"}, name) {
			stanza.WriteString(deb822FieldName(name) + ":" + deb822FieldValue(a[name]) + "\n")
		}
	}
	return stanza.String()
}

func deb822FieldName(arg string) string {
	switch arg {
	case "name":
		return "X-Repolib-Name"
	case "uris":
		return "URIs"
	}
	return wordStart.ReplaceAllStringFunc(strings.ReplaceAll(arg, "_", "-"), strings.ToUpper)
}

// deb822FieldValue is what follows the colon.
func deb822FieldValue(v value.Value) string {
	text := v.Text()
	switch {
	case v.IsTrue():
		text = "yes"
	case v.Kind() == value.BoolKind:
		text = "no"
	case v.IsList():
		text = strings.Join(v.Texts(), " ")
	}
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "\n") {
		return " " + text
	}
	var folded strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		folded.WriteString("\n    " + cmp.Or(strings.TrimSpace(line), "."))
	}
	return folded.String()
}

func planDeb822(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	a, file := maps.Clone(c.Args), deb822File(c.Args)
	keyring := "/etc/apt/keyrings/" + sourcesName(a.String("name"))
	plan.SetAll(map[string]value.Value{"dest": value.String(file), "repo": value.Null(), "key_filename": value.Null()})
	if a.String("state") == "absent" {
		for _, name := range []string{file, keyring + ".asc", keyring + ".gpg"} {
			at, err := fileplan.Locate(ctx, c, name, false)
			if err != nil {
				return plan, err
			}
			if at.Exists {
				fileplan.PlanChange(c, &plan, module.FileChange{Op: transport.Remove, Path: name}, "state: file\n", "state: absent\n")
			}
		}
		plan.SetText("key_filename", keyring+".gpg")
		return plan, nil
	}
	if source.IsURL(a.String("signed_by")) {
		key, err := download(ctx, c, a.String("signed_by"))
		if err != nil || fingerprints(key) == nil {
			return plan, cmp.Or(err, errors.New("the URL in signed_by holds no OpenPGP public key"))
		}
		a["signed_by"] = value.String(keyring + keyExtension(key))
		if err := planKeyFile(ctx, c, &plan, a.String("signed_by"), key); err != nil {
			return plan, err
		}
	}
	if strings.HasPrefix(a.String("signed_by"), "/") {
		plan.Set("key_filename", a["signed_by"])
	}
	stanza := deb822Stanza(a)
	plan.SetText("repo", stanza)
	at, err := fileplan.Locate(ctx, c, file, false)
	if err == nil {
		err = fileplan.PlanContent(ctx, c, &plan, at, fileplan.ContentOf([]byte(stanza)),
			fileplan.Writing{Attributes: fileplan.AttributesOf(a)})
	}
	if err == nil {
		err = fileplan.ReportPath(ctx, c, &plan, at)
	}
	return plan, err
}

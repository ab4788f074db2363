package packages

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func packageFactsModule() *module.Module {
	return &module.Module{
		Name:    "package_facts",
		Summary: "Sets the fact packages: for each installed package's name, a list of its versions.",
		Args: []module.Arg{
			module.CommaList("manager", "Whose packages: auto, apt, rpm or apk. By default auto.").WithCheck(func(v value.Value) error {
				_, err := factSources(v.Texts())
				return err
			}),
			module.Choice("strategy", "Whether to stop at the first manager that has packages.", "first", "all"),
		},
		ReturnsFacts: true,
		Probes:       func(*module.Call) []module.Probe { return []module.Probe{apkList(), dpkgList()} },
		Plan:         planPackageFacts,
	}
}

func factSources(managers []string) (sources []string, err error) {
	for _, manager := range append(managers, module.Only(len(managers) == 0, "auto")...) {
		meant := map[string]string{"auto": "apk apt rpm", "apt": "apt", "apk": "apk", "rpm": "rpm", "dnf": "rpm", "dnf5": "rpm", "yum": "rpm",
			"zypper": "rpm"}[strings.ToLower(manager)]
		if meant == "" {
			return nil, fmt.Errorf("the packages of %s cannot be listed. There are apt, rpm and apk", manager)
		}
		for source := range strings.FieldsSeq(meant) {
			sources = append(sources, module.Only(!slices.Contains(sources, source), source)...)
		}
	}
	return sources, nil
}

func describePackage(source string, p installedPackage) value.Value {
	var fields value.MapBuilder
	set := func(name, text string) { fields.Set(name, value.String(text)) }
	set("name", p.name)
	_, version, release := splitVersion(p.version)
	switch source {
	case "apt":
		set("version", p.version)
		set("arch", p.architecture)
		set("category", p.section)
	case "apk":
		set("version", version)
		set("release", release)
	case "rpm":
		set("version", version)
		set("release", release)
		fields.Set("epoch", value.Null())
		if epoch, err := value.String(p.epoch).ToNumber(); err == nil {
			fields.Set("epoch", epoch)
		}
		set("arch", p.architecture)
	}
	set("source", source)
	return fields.Value()
}

func planPackageFacts(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	sources, _ := factSources(slices.Clone(c.Args.Strings("manager")))
	versions := map[string][]value.Value{}
	for _, source := range sources {
		found, err := c.Host.Look(ctx, map[string]module.Probe{"apt": dpkgList(), "rpm": rpmList(""), "apk": apkList()}[source])
		if err != nil {
			return plan, err
		}
		have := parseInstalled(string(found.Output)).where(func(p installedPackage) bool { return p.status != "config-files" })
		own := have.matching("dpkg", compareDebian)
		for _, p := range have {
			if source == "apt" && own != nil && p.architecture != "all" && p.architecture != own[0].architecture {
				p.name += ":" + p.architecture
			}
			versions[p.name] = append(versions[p.name], describePackage(source, p))
		}
		if have != nil && c.Args.String("strategy") == "first" {
			break
		}
	}
	if len(versions) == 0 {
		return plan, errors.New("the host has no packages of " + strings.Join(sources, " or "))
	}
	packages := map[string]value.Value{}
	for name, list := range versions {
		packages[name] = value.List(list...)
	}
	plan.HostFacts = map[string]value.Value{"packages": value.Object(packages)}
	return plan, nil
}

package host

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/ansible/ini"
	"github.com/runner/runner/internal/value"
)

func lsbFact(a answer, facts factMap) {
	lsb := factMap{}
	said := pairs(a.sections["lsb"], ":")
	file := pairs(a.files["/etc/lsb-release"], "=")
	labels := map[string]string{"id": "Distributor ID", "release": "Release", "codename": "Codename", "description": "Description"}
	for field, label := range labels {
		setIfAny(lsb, field, cmp.Or(said[label], file["DISTRIB_"+strings.ToUpper(field)]))
	}
	if release, found := lsb["release"].(string); found {
		lsb["major_release"], _, _ = strings.Cut(release, ".")
	}
	facts["lsb"] = lsb
}

func systemdFact(a answer, facts factMap) {
	if first, rest, found := strings.Cut(a.sections["systemd"], "\n"); found {
		features, _, _ := strings.Cut(rest, "\n")
		facts["systemd"] = factMap{"version": number(words(first, 2)[1]), "features": features}
	}
}

// chrootFact compares the root folder with that of process 1 or, if that is hidden, with the first inode of its file system.
func chrootFact(a answer, facts factMap) {
	roots := words(a.sections["roots"], 2)
	if roots[1] != "" {
		facts["is_chroot"] = roots[0] != roots[1]
		return
	}
	top := cmp.Or(map[string]string{"btrfs": ":256", "xfs": ":128"}[a.sections["filesystem"]], ":2")
	facts["is_chroot"] = !strings.HasSuffix(roots[0], top)
}

// pythonSaid is the five parts of the version, the implementation and the program. It is nil for a host with no Python.
func pythonSaid(a answer) []string {
	line, _, _ := strings.Cut(a.sections["python"], "\n")
	if said := strings.SplitN(line, " ", 7); len(said) == 7 {
		return said
	}
	return nil
}

func pythonVersionFact(a answer, facts factMap) {
	if said := pythonSaid(a); said != nil {
		facts["python_version"] = strings.Join(said[:3], ".")
	}
}

func pythonFact(a answer, facts factMap) {
	said := pythonSaid(a)
	if said == nil {
		return
	}
	info := []any{number(said[0]), number(said[1]), number(said[2]), said[3], number(said[4])}
	version := factMap{}
	for i, field := range []string{"major", "minor", "micro", "releaselevel", "serial"} {
		version[field] = info[i]
	}
	facts["python"] = factMap{
		"version": version, "version_info": info, "type": said[5], "executable": said[6],
		"has_sslcontext": strings.HasSuffix(a.sections["python"], "\nssl"),
	}
}

// localFact has, as in Ansible, a message in place of a file that cannot be read. ansible_facts keeps the prefix of this one fact.
func localFact(a answer, facts factMap) {
	local := factMap{}
	for section, text := range a.sections {
		kind, file, _ := strings.Cut(section, " ")
		name, path := strings.TrimSuffix(file, ".fact"), a.localFolder+"/"+file
		status, failed := a.sections["failed "+file]
		switch {
		case kind == "fact" && failed:
			local[name] = fmt.Sprintf("Failure executing fact script (%s), rc: %s", path, status)
		case kind == "dangling":
			local[name] = fmt.Sprintf("Could not stat fact (%s): it is a link that leads nowhere", path)
		case kind == "fact":
			local[name] = parseLocalFact(text, path)
		}
	}
	facts["local"], facts["ansible_local"] = local, local
}

// parseLocalFact reads JSON, or else INI with its names in lower case.
func parseLocalFact(text, path string) value.Value {
	if parsed, err := value.FromJSON(text); err == nil {
		return parsed
	}
	file, mistakes := ini.Parse(text, ini.Options{})
	if len(mistakes) > 0 {
		return value.String("error loading facts as JSON or ini - please check content: " + path)
	}
	var fact value.MapBuilder
	for _, name := range file.Names {
		section, _ := file.Section(name)
		var fields value.MapBuilder
		for _, entry := range section.Entries {
			text, err := section.Interpolate(entry.Value)
			if err != nil {
				return value.String(fmt.Sprintf("error loading facts as ini - please check content: %s (%s)", path, err))
			}
			fields.Set(entry.Key, value.String(text))
		}
		fact.Set(name, fields.Value())
	}
	return fact.Value()
}

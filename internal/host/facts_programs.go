package host

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/value"
)

func lsbFact(a answer, facts factMap) {
	lsb, said, file := factMap{}, pairs(a.sections["lsb"], ":"), pairs(a.files["/etc/lsb-release"], "=")
	for field, label := range map[string]string{"id": "Distributor ID", "release": "Release", "codename": "Codename",
		"description": "Description"} {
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
	top := cmp.Or(map[string]string{"btrfs": ":256", "xfs": ":128"}[a.sections["filesystem"]], ":2")
	facts["is_chroot"] = roots[1] != "" && roots[0] != roots[1] || roots[1] == "" && !strings.HasSuffix(roots[0], top)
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
	info, version := []any{number(said[0]), number(said[1]), number(said[2]), said[3], number(said[4])}, factMap{}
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
		if status, failed := a.sections["failed "+file]; kind == "fact" && failed {
			local[name] = fmt.Sprintf("Failure executing fact script (%s), rc: %s", path, status)
		} else if kind == "dangling" {
			local[name] = fmt.Sprintf("Could not stat fact (%s): it is a link that leads nowhere", path)
		} else if kind == "fact" {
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
	sections, section, key := map[string]map[string]string{}, "", ""
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && (raw[0] == ' ' || raw[0] == '\t') && at < 0:
			sections[section][key] += "\n" + line
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			section, key = line[1:len(line)-1], ""
			sections[section] = map[string]string{}
		case at > 0 && sections[section] != nil:
			key = strings.ToLower(strings.TrimSpace(line[:at]))
			sections[section][key] = strings.TrimSpace(line[at+1:])
		default:
			return value.String("error loading facts as JSON or ini - please check content: " + path)
		}
	}
	fact := factMap{}
	for name, own := range sections {
		fields := factMap{}
		for _, entries := range []map[string]string{sections["DEFAULT"], own} {
			for key, text := range entries {
				if strings.Contains(strings.ReplaceAll(text, "%%", ""), "%") {
					return value.String("error loading facts as ini - please check content: " + path + " (a % must be written as %%)")
				}
				fields[key] = strings.ReplaceAll(text, "%%", "%")
			}
		}
		fact[name] = fields
	}
	delete(fact, "DEFAULT")
	return value.FromGo(fact)
}

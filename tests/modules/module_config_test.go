package modules

import (
	"fmt"
	"strings"
	"testing"
)

const iniScene = `printf 'top = 1\n\n[one]\n; a = 0\na=1\nb = 2\nb = 3\nbare\n\n# end\n[ two ]\na = 1\n[two]\na = 2\n#c=\n' >ini
printf '[one]\na = 1' >cut; : >empty; ln -s ini link; mkdir parts parts/sub
printf one >parts/1; echo two >parts/2.conf; : >parts/3.conf; echo hidden >parts/.4; ln -s ../cut parts/5.conf`

func TestINIFileAndAssembleSameAsAnsible(t *testing.T) {
	g := newGenerator()
	g.add("ini_file", 45, choices{
		"path": inRoot("ini ini ini ini cut empty new/file"), "section": {nil, "one", "one", "one", "two", "new"},
		"option": {nil, "a", "a", "b", "b", "bare", "c", "top"}, "value": {nil, "1", "3", "", "new"},
		"values": {nil, nil, nil, []string{"3", "4", "3"}}, "state": {nil, nil, nil, "absent"}, "exclusive": {nil, false},
		"no_extra_spaces": {nil, nil, true}, "ignore_spaces": {nil, nil, true}, "allow_no_value": {nil, nil, true},
		"modify_inactive_option": {nil, nil, false}, "section_has_values": {nil, nil, nil, []object{{"option": "a", "value": "2"}}},
	}, atMostOne("value", "values"), func(a object) bool {
		// With neither, Ansible writes a heading of its own making, or takes the first line of the file along.
		return a["section"] != nil || a["option"] != nil && a["section_has_values"] == nil
	}, func(a object) bool {
		if a["state"] == nil {
			return a["option"] != nil
		}
		return a["path"] != "ROOT/new/file" // Ansible makes the folder of a file that it then leaves out.
	})
	for _, follow := range []bool{true, false} {
		g.add("ini_file", 1, choices{"path": inRoot("link"), "option": {"a"}, "value": {"9"}, "follow": {follow}, "mode": {"0640"}})
	}
	g.add("assemble", 8, choices{
		"src": inRoot("parts parts parts ini"), "dest": inRoot("new cut"), "delimiter": {nil, "# -", `\n\t-\n`}, "regexp": {nil, `\.conf$`},
		"ignore_hidden": {nil, true}, "mode": {nil, "0600"},
	})
	newParity(t, iniScene, "", g.cases).compareModules()
}

func TestKnownHostsSameAsAnsible(t *testing.T) {
	const (
		first  = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
		second = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf"
	)
	g := newGenerator()
	g.add("known_hosts", 15, choices{
		"path": inRoot("hosts hosts hashed new"), "name": {"one", "two.example", "[one]:2222", "new"}, "state": {nil, "absent"},
		"key": {"NAME" + first, "NAME" + second + "\n", "@cert-authority NAME" + first, "other" + first},
	}, func(a object) bool {
		a["key"] = strings.Replace(a["key"].(string), "NAME", a["name"].(string), 1)
		// Ansible lets an authority's line replace the host's own key.
		return a["key"].(string)[0] != '@' || a["name"] == "new"
	})
	scene := fmt.Sprintf(`printf '# x\none,10.0.0.1%s\n*.example,!no.example%[1]s\n[one]:2222%[1]s\n' >hosts
cp hosts hashed; ssh-keygen -H -f hashed >/dev/null 2>&1; rm hashed.old`, first)
	newParity(t, scene, "", g.cases).compareModules()
}

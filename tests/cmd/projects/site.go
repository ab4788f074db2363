package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/tests/lab"
)

// site is two fresh hosts on a closed network. Every host of the inventory is the first one.
// The second is the control machine, so that a project's tasks for localhost and its plug-ins cannot touch this one.
type site struct {
	project
	network         *lab.Network
	target, control *lab.Box
	// work is a folder of this machine, which the hosts see under the same name.
	work    string
	ansible string
	env     []string
}

const (
	// fetched is where the hosts see the list's folder.
	fetched = "/mnt/fetched"
	// home is the control machine's folder with the copy of the project.
	home = "/srv/judge"
)

func (j judge) bootSite(p project) (*site, error) {
	// systemd empties a host's /tmp.
	work, err := os.MkdirTemp(j.answers, "site")
	if err != nil {
		return nil, err
	}
	network, err := lab.StartNetwork()
	if err != nil {
		return nil, errors.Join(err, os.Remove(work))
	}
	s := &site{project: p, network: network, work: work}
	if err := s.boot(j.runner); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

func (s *site) stop() error { return errors.Join(s.network.Stop(), os.RemoveAll(s.work)) }

func (s *site) boot(runner string) (err error) {
	s.ansible, err = lab.AnsiblePlaybookOf(cmp.Or(s.Ansible, lab.AnsibleVersion))
	if err != nil {
		return err
	}
	collections, err := lab.AnsibleCollections()
	if err != nil {
		return err
	}
	libraries, err := lab.PluginLibraries()
	if err != nil {
		return err
	}
	tools := filepath.Dir(s.ansible)
	s.env = []string{
		"PATH=" + tools + ":/usr/sbin:/usr/bin", "LC_ALL=C.UTF-8", "ANSIBLE_PIPELINING=1", "ANSIBLE_HOST_KEY_CHECKING=false",
		"ANSIBLE_COLLECTIONS_PATH=" + home + "/collections:" + collections, "PYTHONPATH=" + libraries,
	}
	targets, err := s.network.Boot(1)
	if err != nil {
		return err
	}
	controls, err := s.network.Boot(1, s.base+":"+fetched, runner+":/mnt/runner", s.work+":/mnt/work",
		filepath.Dir(tools), collections, libraries)
	if err != nil {
		return err
	}
	s.target, s.control = targets[0], controls[0]
	if err := s.writeFiles(); err != nil {
		return err
	}
	_, err = s.control.Run(s.installScript())
	return err
}

// writeFiles writes the key, the inventory, the play for roles, and the variables.
func (s *site) writeFiles() error {
	if _, err := s.network.Inventory(s.work); err != nil {
		return err
	}
	// Ansible takes all Python files in and below that folder for plug-ins.
	callbacks := filepath.Join(s.work, "callbacks")
	if err := os.Mkdir(callbacks, 0o755); err != nil {
		return err
	}
	if _, err := lab.AnsibleEvents(callbacks); err != nil {
		return err
	}
	roles := slices.Clone(s.Roles)
	if own := slices.Index(roles, "."); own >= 0 {
		roles[own] = s.folder()
	}
	play, err := json.Marshal([]map[string]any{{"hosts": "all", "become": true, "roles": roles}})
	if err != nil {
		return err
	}
	files := map[string]string{"hosts": s.Hosts, "roles.yml": string(play), "vars.json": cmp.Or(string(s.Vars), "{}")}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(s.work, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) folder() string { return path.Join(home, path.Base(s.Repo)) }

func (s *site) installScript() string {
	lines := []string{
		"cp -r /mnt/work " + home,
		"cp /mnt/work/.ssh/* /root/.ssh/",
		words("cp", "-a", path.Join(fetched, s.Repo), s.folder()),
	}
	for _, name := range slices.Sorted(maps.Keys(s.Collections)) {
		place := path.Join(home, "collections", "ansible_collections", name)
		lines = append(lines, words("mkdir", "-p", path.Dir(place)),
			words("cp", "-rL", path.Join(fetched, s.Collections[name]), place))
	}
	for from, to := range s.Copy {
		lines = append(lines, words("cp", "-r", path.Join(s.folder(), from), path.Join(s.folder(), to)))
	}
	return strings.Join(append(lines, words("cd", s.folder()), s.Setup), "\n")
}

// command prepares a run on the control machine, which prints events.
func (s *site) command(by tool) *exec.Cmd {
	program := "/mnt/runner --output json"
	if by == ansible {
		program = "ANSIBLE_STDOUT_CALLBACK=events ANSIBLE_CALLBACK_PLUGINS=" + home + "/callbacks " + words(s.ansible)
	}
	args := []string{
		cmp.Or(s.Playbook, home+"/roles.yml"), "-i", cmp.Or(s.Inventory, home+"/hosts"), "-e", "@" + home + "/vars.json",
		"-e", "ansible_host=" + s.target.Address, "-e", "ansible_port=22 ansible_user=root",
		"-e", "ansible_ssh_private_key_file=/root/.ssh/id_ed25519",
	}
	return s.control.Command(fmt.Sprintf("cd %s\nexport %s\n%s %s %s %s </dev/null",
		words(s.folder()), words(s.env...), s.Env, program, words(args...), s.Args))
}

// logs is the folder for what the tools printed.
func (j judge) logs(p project) string {
	name := strings.Trim(p.Repo+"/"+p.Playbook, "/")
	return filepath.Join(j.answers, strings.ReplaceAll(name, "/", "+"))
}

func words(argv ...string) string {
	var quoted []string
	for _, word := range argv {
		quoted = append(quoted, shlex.Quote(word))
	}
	return strings.Join(quoted, " ")
}

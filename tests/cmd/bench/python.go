package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

// unpackMitogen puts Debian's Mitogen into a folder, with the ansible-core that it works with. Installed, that would be on PATH.
const unpackMitogen = `[ ! -e "$0/ready" ] || exit 0
mkdir -p "$0" && cd "$0"
apt-get -qq download ansible-core ansible-mitogen python3-mitogen python3-jinja2 python3-markupsafe python3-packaging \
  python3-resolvelib python3-yaml python3-cryptography python3-cffi-backend
for package in ./*.deb; do dpkg-deb -x "$package" . && rm "$package"; done
/usr/bin/python3 -m compileall -qq usr/lib || true
: >ready`

// besideMitogen adds the row that compares a run of runner with one of ansible-playbook, with those arguments, under Mitogen.
func (b *bench) besideMitogen(ours time.Duration, goal float64, args ...string) {
	const work, peer = "the same, converged", "Ansible 2.14, Mitogen"
	folder := filepath.Join(lab.Root(), ".lab", "mitogen")
	if out, err := exec.Command("sh", "-ec", unpackMitogen, folder).CombinedOutput(); err != nil {
		log.Printf("%v: %s", err, out)
		b.row(work, ours, peer, "", "NOT MEASURED", "needs Debian 12's packages")
		return
	}
	packages := folder + "/usr/lib/python3/dist-packages"
	theirs := b.run("env", append([]string{
		"PYTHONPATH=" + packages, "ANSIBLE_STRATEGY=mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS=" + packages + "/ansible_mitogen/plugins/strategy",
		folder + "/usr/bin/ansible-playbook", "-e", "ansible_python_interpreter=/usr/bin/python3",
	}, args...)...)
	wantNoChange(theirs)
	b.faster(work, ours, peer, theirs.wall, goal)
}

func wantNoChange(ansible usage) {
	if hosts := strings.Count(ansible.output, " changed="); hosts == 0 || strings.Count(ansible.output, " changed=0 ") != hosts {
		check(errors.New("there was something for Ansible to change"))
	}
}

// python times a module that the user brings.
func (b *bench) python() {
	const tasks = 50
	defer b.hosts("python", 1).Stop()
	b.write("library/setting.py", string(must(os.ReadFile(filepath.Join(lab.Root(), "tests/cmd/bench/testdata/setting.py")))))
	playbook := "- hosts: fleet\n  gather_facts: false\n  tasks:\n"
	for n := range tasks {
		playbook += fmt.Sprintf("    - setting: {path: '{{ root }}/%d', text: 'text %[1]d'}\n", n)
	}
	b.write("python.yml", playbook)
	args := []string{"-i", "python.ini", "python.yml", "-e", "ansible_python_interpreter=/usr/bin/python3"}
	b.run(b.runner, args...)
	ours := b.converged(3, args...)
	theirs := b.run("ansible-playbook", args...)
	wantNoChange(theirs)
	b.faster(fmt.Sprint(tasks, " tasks of a Python module, converged"), ours, "Ansible, pipelining", theirs.wall, 5)
	b.besideMitogen(ours, 1, args...)
}

package lab

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// AnsibleVersion is the ansible-core that judges runner's results. tests/tools.sh installs it.
const AnsibleVersion = "2.20.3"

// OlderAnsibleVersion judges the templating before 2.19.
const OlderAnsibleVersion = "2.17.6"

// AnsiblePlaybook returns the ansible-playbook of tests/tools.sh, whichever other one is on PATH, and checks its version.
func AnsiblePlaybook() (string, error) { return AnsiblePlaybookOf(AnsibleVersion) }

// AnsiblePlaybookOf is AnsiblePlaybook for either version.
func AnsiblePlaybookOf(wanted string) (string, error) {
	folder, install := "tools", "tests/tools.sh test"
	if wanted == OlderAnsibleVersion {
		folder, install = "ansible-2.17", "tests/tools.sh older"
	}
	program, err := filepath.EvalSymlinks(filepath.Join(Root(), ".lab", folder, "bin", "ansible-playbook"))
	if err != nil {
		return "", fmt.Errorf("%w. To get it, run: %s", err, install)
	}
	python := filepath.Join(filepath.Dir(program), "python3")
	out, err := exec.Command(python, "-I", "-c", "from ansible.release import __version__; print(__version__)").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("cannot read Ansible's version: %w: %s", err, out)
	}
	version := strings.TrimSpace(string(out))
	if version != wanted {
		return "", fmt.Errorf("%s is %s, not %s. To change that, run: %s", program, version, wanted, install)
	}
	return program, nil
}

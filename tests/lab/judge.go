package lab

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// AnsibleVersion is the ansible-core that judges runner's results. tests/tools.sh installs it.
const AnsibleVersion = "2.20.3"

// AnsiblePlaybook returns the ansible-playbook of tests/tools.sh, whichever other one is on PATH, and checks its version.
func AnsiblePlaybook() (string, error) {
	program, err := filepath.EvalSymlinks(filepath.Join(Root(), ".lab", "tools", "bin", "ansible-playbook"))
	if err != nil {
		return "", fmt.Errorf("%w. To get it, run: tests/tools.sh test", err)
	}
	python := filepath.Join(filepath.Dir(program), "python3")
	out, err := exec.Command(python, "-I", "-c", "from ansible.release import __version__; print(__version__)").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("cannot read Ansible's version: %w: %s", err, out)
	}
	version := strings.TrimSpace(string(out))
	if version != AnsibleVersion {
		return "", fmt.Errorf("%s is %s, not %s. To change that, run: tests/tools.sh test", program, version, AnsibleVersion)
	}
	return program, nil
}

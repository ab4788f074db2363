package lab

import (
	_ "embed"
	"fmt"
	"os"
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

//go:embed events.py
var eventsCallback []byte

// AnsibleEvents writes a callback plug-in into dir. With the environment that it returns, Ansible prints what runner's --output json does.
func AnsibleEvents(dir string) ([]string, error) {
	err := os.WriteFile(filepath.Join(dir, "events.py"), eventsCallback, 0o644)
	return []string{"ANSIBLE_STDOUT_CALLBACK=events", "ANSIBLE_CALLBACK_PLUGINS=" + dir}, err
}

// AnsibleCollections is the folder of the collections that come with AnsibleVersion. The older version has none, and can use these.
func AnsibleCollections() (string, error) {
	return onlyMatch(filepath.Join(Root(), ".lab", "tools", "lib", "python3.[0-9][0-9]", "site-packages", "ansible_collections"))
}

// PluginLibraries is a folder for PYTHONPATH, with what the plug-ins of public projects import.
func PluginLibraries() (string, error) {
	dir, err := onlyMatch(filepath.Join(Root(), ".lab", "plugin-libraries", "lib", "python3.[0-9][0-9]", "site-packages"))
	if err != nil {
		return "", fmt.Errorf("%w. To get it, run: tests/tools.sh projects", err)
	}
	return dir, nil
}

func onlyMatch(pattern string) (string, error) {
	found, err := filepath.Glob(pattern)
	if err != nil {
		return "", err
	}
	if len(found) != 1 {
		return "", fmt.Errorf("%d files match %s, not one", len(found), pattern)
	}
	return filepath.EvalSymlinks(found[0])
}

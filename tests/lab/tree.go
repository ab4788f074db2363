package lab

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Tree describes all below dir, by relative name: mode, and content or link. Mentions of dir itself read as ROOT.
func Tree(dir string) (map[string]string, error) {
	tree := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(name)
		}
		link, _ := os.Readlink(name)
		tree[name[len(dir)+1:]] = info.Mode().String() + " " + strings.ReplaceAll(string(content)+link, dir, "ROOT")
		return err
	})
	return tree, err
}

// AnsibleEnv makes Ansible quiet, and keeps its files in dir.
func AnsibleEnv(dir string) []string {
	return []string{
		"PATH=" + Path(), "HOME=" + dir, "LC_ALL=C.UTF-8", "ANSIBLE_PIPELINING=1", "ANSIBLE_FORKS=20", "ANSIBLE_NOCOLOR=1",
		"ANSIBLE_PYTHON_INTERPRETER=auto_silent", "ANSIBLE_REMOTE_TMP=" + dir + "/ansible-remote",
		"ANSIBLE_LOCAL_TEMP=" + dir + "/ansible-local",
		"ANSIBLE_SSH_ARGS=-o ControlMaster=auto -o ControlPersist=15s", "ANSIBLE_SSH_CONTROL_PATH_DIR=" + dir + "/cp",
	}
}

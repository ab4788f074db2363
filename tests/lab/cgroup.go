package lab

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// makeCgroups gives a host's systemd control groups of its own. They lie below this process's, so that its limits still hold.
func makeCgroups() ([]string, error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	// One name for all, since systemd-nspawn repeats one hierarchy's path in the other.
	name := "runner-lab-" + rand.Text()
	var made []string
	for line := range strings.Lines(string(own)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		mount := systemdHierarchy(fields[1])
		if mount == "" {
			continue
		}
		cgroup := filepath.Join(mount, fields[2], name)
		if err := os.Mkdir(cgroup, 0o755); err != nil {
			return nil, errors.Join(err, removeCgroups(made))
		}
		made = append(made, cgroup)
	}
	return made, nil
}

// systemdHierarchy returns where a controller of /proc/self/cgroup is mounted, or "" if systemd keeps no processes there.
func systemdHierarchy(controller string) string {
	var mounts []string
	switch controller {
	case "name=systemd":
		mounts = []string{"/sys/fs/cgroup/systemd"}
	case "":
		mounts = []string{"/sys/fs/cgroup/unified", "/sys/fs/cgroup"}
	}
	for _, mount := range mounts {
		if _, err := os.Stat(mount + "/cgroup.procs"); err == nil {
			return mount
		}
	}
	return ""
}

// removeCgroups removes folders only, the deepest first. The kernel drops their files.
func removeCgroups(cgroups []string) error {
	var dirs []string
	var problems []error
	for _, cgroup := range cgroups {
		err := filepath.WalkDir(cgroup, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				dirs = append(dirs, name)
			}
			return err
		})
		problems = append(problems, err)
	}
	for _, dir := range slices.Backward(dirs) {
		problems = append(problems, os.Remove(dir))
	}
	return errors.Join(problems...)
}

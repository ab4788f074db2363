package lab

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// cgroupPaths names control groups for the hosts' systemd. They lie below this process's, so that its limits still hold.
func cgroupPaths() ([]string, error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	// One name for all, since systemd-nspawn repeats one hierarchy's path in the other.
	name := "runner-lab-" + rand.Text()
	var paths []string
	for line := range strings.Lines(string(own)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if mount := systemdHierarchy(fields[1]); mount != "" {
			paths = append(paths, filepath.Join(mount, fields[2], name))
		}
	}
	if len(paths) == 0 {
		return nil, errors.New("found no control groups for systemd below /sys/fs/cgroup")
	}
	return paths, nil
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

package lab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const cgroupRoot = "/sys/fs/cgroup"

// callersGroup is where delegateControllers moves the processes of the caller's control group.
const callersGroup = "runner-lab-callers"

// CgroupVersion is that of this machine, and so of the container hosts: 1 or 2.
func CgroupVersion() int {
	if _, err := os.Stat(cgroupRoot + "/cgroup.controllers"); err != nil {
		return 1
	}
	return 2
}

// ownCgroups returns the folder of this process's control group in each hierarchy that is mounted.
func ownCgroups() ([]string, error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	var groups []string
	for _, group := range cgroupFolders(string(own), CgroupVersion()) {
		if _, err := os.Stat(group + "/cgroup.procs"); err == nil {
			groups = append(groups, group)
		}
	}
	if len(groups) == 0 {
		return nil, errors.New("found no control groups below " + cgroupRoot)
	}
	return groups, nil
}

// cgroupFolders reads the text of /proc/self/cgroup.
func cgroupFolders(own string, version int) []string {
	var folders []string
	for line := range strings.Lines(own) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		hierarchy := strings.TrimPrefix(fields[1], "name=")
		// A machine with v2 may still have a hierarchy of v1, such as net_cls, which nodes do not use.
		if hierarchy != "" && version == 2 {
			continue
		}
		if hierarchy == "" && version == 1 {
			hierarchy = "unified"
		}
		path := strings.TrimSuffix(fields[2], "/"+callersGroup)
		folders = append(folders, filepath.Join(cgroupRoot, hierarchy, path))
	}
	return folders
}

// delegateControllers lets the groups below a group of cgroup v2 use its controllers, which the kubelet needs.
// The kernel allows that only to a group without processes, so those move one level down, where the same limits hold.
func delegateControllers(group string) error {
	available, err := os.ReadFile(group + "/cgroup.controllers")
	if err != nil {
		return err
	}
	request, err := controllerRequest(string(available))
	if err != nil {
		return fmt.Errorf("the control group %s %w", group, err)
	}
	// A process may start another while they are being moved.
	for range 10 {
		err = os.WriteFile(group+"/cgroup.subtree_control", []byte(request), 0)
		if !errors.Is(err, syscall.EBUSY) {
			return err
		}
		if err := moveProcesses(group, filepath.Join(group, callersGroup)); err != nil {
			return fmt.Errorf("cannot empty the control group %s: %w", group, err)
		}
	}
	return err
}

// controllerRequest asks only for what the kubelet needs. A login session's group often lacks some of that.
func controllerRequest(available string) (string, error) {
	needed := []string{"cpu", "cpuset", "memory", "pids"}
	for _, controller := range needed {
		if !slices.Contains(strings.Fields(available), controller) {
			return "", fmt.Errorf("lacks the controller %s. Start the tests with: systemd-run --scope -p Delegate=yes", controller)
		}
	}
	return "+" + strings.Join(needed, " +"), nil
}

func moveProcesses(from, to string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	pids, err := os.ReadFile(from + "/cgroup.procs")
	if err != nil {
		return err
	}
	for pid := range strings.FieldsSeq(string(pids)) {
		err := os.WriteFile(to+"/cgroup.procs", []byte(pid), 0)
		hasEnded := errors.Is(err, syscall.ESRCH)
		if err != nil && !hasEnded {
			return err
		}
	}
	return nil
}

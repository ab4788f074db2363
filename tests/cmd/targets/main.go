// Command targets runs Ansible's own integration targets, each as a role on a local host in a sandbox.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	program := flag.String("program", "./runner", "what runs the playbooks: runner, or ansible-playbook")
	targets := flag.String("targets", "", "the folder test/integration/targets of Ansible's source")
	logs := flag.String("logs", ".lab/targets", "where each target's output goes")
	limit := flag.Duration("timeout", 10*time.Minute, "how long one target may take")
	flag.Parse()
	log.SetFlags(0)
	if *targets == "" || flag.NArg() == 0 {
		log.Fatal("Give TARGETS, the folder test/integration/targets of Ansible's source, and the names of the targets to run.")
	} else if _, err := exec.LookPath("bwrap"); err != nil {
		log.Fatal("Please install bubblewrap. The targets are never run outside its sandbox.")
	}
	found, errProgram := exec.LookPath(*program)
	found, errFound := filepath.Abs(found)
	dir, errDir := filepath.Abs(*targets)
	if err := errors.Join(errProgram, errFound, errDir, os.MkdirAll(*logs, 0o755)); err != nil {
		log.Fatal(err)
	}
	passed := 0
	for _, name := range flag.Args() {
		start := time.Now()
		output, err := sandbox{found, dir, *limit}.run(name)
		if err := os.WriteFile(filepath.Join(*logs, name+".log"), output, 0o644); err != nil {
			log.Fatal(err)
		}
		verdict := "FAIL"
		if err == nil {
			verdict, passed = "pass", passed+1
		}
		if strings.Contains(string(output), " is not built in: ") {
			verdict += " (not all native)"
		}
		fmt.Printf("%-32s %s, %.0f s\n", name, verdict, time.Since(start).Seconds())
	}
	fmt.Printf("%d of %d passed. The output is in %s.\n", passed, flag.NArg(), *logs)
	if passed < flag.NArg() {
		os.Exit(1)
	}
}

// sandbox has a read-only root, an empty home, no network, and of root's powers only those over files and its own processes.
type sandbox struct {
	program, targets string
	limit            time.Duration
}

const (
	inventory = "[testgroup]\ntesthost ansible_connection=local ansible_python_interpreter=/usr/bin/python3\n"
	playbook  = "- hosts: testhost\n  gather_facts: true\n  roles: [%q]\n"
	// Inside the sandbox, /tmp is empty but for these.
	work, roles, bin = "/tmp/work", "/tmp/targets", "/tmp/bin/"
)

func (s sandbox) run(name string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "runner-target-")
	if err != nil {
		return []byte(err.Error()), err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "inventory"), []byte(inventory), 0o644),
		os.WriteFile(filepath.Join(dir, "site.yml"), fmt.Appendf(nil, playbook, name), 0o644),
	); err != nil {
		return []byte(err.Error()), err
	}
	home, _ := os.UserHomeDir()
	program, output := bin+filepath.Base(s.program), work+"/output"
	args := strings.Fields("--ro-bind / / --dev /dev --proc /proc --perms 1777 --tmpfs /tmp --tmpfs /run --tmpfs " + home +
		" --unshare-net --unshare-pid --unshare-ipc --unshare-uts --die-with-parent --new-session --cap-drop ALL")
	for _, power := range strings.Fields("CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID") {
		if os.Geteuid() == 0 {
			args = append(args, "--cap-add", "CAP_"+power)
		}
	}
	args = slices.Concat(args, []string{
		"--ro-bind", s.targets, roles, "--ro-bind", s.program, program, "--dir", output, "--chdir", work,
		"--ro-bind", filepath.Join(dir, "inventory"), work + "/inventory", "--ro-bind", filepath.Join(dir, "site.yml"), work + "/site.yml",
		program, "-i", "inventory", "-e", "output_dir=" + output, "site.yml",
	})
	ctx, cancel := context.WithTimeout(context.Background(), s.limit)
	defer cancel()
	command := exec.CommandContext(ctx, "bwrap", args...)
	command.Env = []string{
		"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "HOME=" + home, "USER=" + filepath.Base(home), "LC_ALL=C.UTF-8", "OUTPUT_DIR=" + output,
		"ANSIBLE_ROLES_PATH=" + roles, "ANSIBLE_PIPELINING=1", "ANSIBLE_NOCOLOR=1",
	}
	return command.CombinedOutput()
}

package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/runner/runner/tests/lab"
)

// roleTrial is a playbook that applies one role to the group boxes. Two of its variables are for the benchmark.
type roleTrial struct {
	name, playbook string
	// Packages are Debian's that the role will install, and Prepare is shell code that runs on the host before it.
	Packages string `json:"bench_packages"`
	Prepare  string `json:"bench_prepare"`
}

// roleTrials takes the playbooks of testdata/roles and of the folder. BENCH_ONLY may list the names of some.
func roleTrials(folder string) (trials []roleTrial) {
	only := strings.Fields(os.Getenv("BENCH_ONLY"))
	own := must(filepath.Glob(filepath.Join(lab.Root(), "tests/cmd/bench/testdata/roles/*.yml")))
	for _, playbook := range append(own, must(filepath.Glob(filepath.Join(folder, "*.yml")))...) {
		var plays []struct{ Vars roleTrial }
		check(yaml.Unmarshal(must(os.ReadFile(playbook)), &plays))
		trial := plays[0].Vars
		trial.name = strings.TrimSuffix(filepath.Base(playbook), ".yml")
		trial.playbook = playbook
		if len(only) == 0 || slices.Contains(only, trial.name) {
			trials = append(trials, trial)
		}
	}
	if trials == nil {
		check(errors.New("BENCH_ONLY names no playbook"))
	}
	return trials
}

// offer downloads what the hosts' root lacks of some packages, and returns the folder, which is a repository for apt.
func (b *bench) offer(packages []string) string {
	folder := filepath.Join(lab.Root(), ".lab", "bench-packages")
	check(os.MkdirAll(filepath.Join(folder, "partial"), 0o755))
	b.run("apt-get", append([]string{
		"install", "-qq", "--download-only", "--no-install-recommends", "-o", "Dir::Cache::Archives=" + folder,
		"-o", "Dir::State::status=" + lab.SystemFile("root/var/lib/dpkg/status"),
	}, packages...)...)
	b.run("sh", "-c", `cd "$0" && apt-ftparchive --db index.db packages . >Packages`, folder)
	return must(filepath.EvalSymlinks(folder))
}

// roles times public roles, each converged on a host of its own. BENCH_ROLES is the folder that holds them and ansible_collections.
func (b *bench) roles() {
	if os.Getenv("BENCH_ROLES") == "" || !b.canBoot("public roles") {
		return
	}
	folder := must(filepath.Abs(os.Getenv("BENCH_ROLES")))
	trials := roleTrials(folder)
	var packages []string
	for _, trial := range trials {
		packages = append(packages, strings.Fields(trial.Packages)...)
	}
	repository := b.offer(packages)
	var ratios []float64
	for _, trial := range trials {
		ours, theirs := b.role(trial, folder, repository)
		b.faster("the role "+trial.name+", converged", ours, "Ansible, pipelining", theirs, 15)
		ratios = append(ratios, theirs.Seconds()/ours.Seconds())
	}
	slices.Sort(ratios)
	middle := (ratios[len(ratios)/2] + ratios[(len(ratios)-1)/2]) / 2
	b.row(fmt.Sprint("the median of ", len(ratios), " roles"), "", "", "", fmt.Sprintf("%.1fx faster", middle), verdict(middle >= 50, "50x"))
	b.row("the worst", "", "", "", fmt.Sprintf("%.1fx faster", ratios[0]), verdict(ratios[0] >= 15, "15x"))
}

func (b *bench) role(trial roleTrial, folder, repository string) (ours, theirs time.Duration) {
	s := b.site(trial.name, 1, repository+":/opt/bench")
	defer s.stop()
	s.settings = append(s.settings, "ANSIBLE_ROLES_PATH="+folder, "ANSIBLE_COLLECTIONS_PATH="+folder)
	must(s.boxes[0].Run("echo 'deb [trusted=yes] file:/opt/bench ./' >>/etc/apt/sources.list\napt-get -qq update\n" + trial.Prepare))
	// Some roles finish their work only in a second run.
	s.withRunner(trial.playbook)
	s.withRunner(trial.playbook)
	var last report
	ours = median(3, func() time.Duration {
		last = s.withRunner(trial.playbook)
		return last.wall
	})
	ansible := s.withAnsible(trial.playbook)
	sameOutcomes(trial.name, last, ansible)
	log.Printf("%s: %s, of which %s; %s under Ansible", trial.name, ours, last.profile.Run, ansible.wall)
	return ours, ansible.wall
}

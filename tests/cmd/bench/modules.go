package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

// modulesSetting is what the tasks of testdata/modules.yml find on a host.
const modulesSetting = `printf '[Service]\nExecStart=/bin/sleep 1d\n[Install]\nWantedBy=multi-user.target\n' |
  tee /lib/systemd/system/lab.service >/lib/systemd/system/lab2.service
systemctl daemon-reload
mkdir -p /etc/yum.repos.d /srv/parts /srv/unpacked /srv/wheel/lab-1.dist-info
rpm --initdb
echo a | tee /srv/parts/1 /srv/parts/2 >/srv/text
tar -C /srv -czf /srv/parts.tar.gz parts
git init -q -b main /srv/origin
git -C /srv/origin -c user.name=lab -c user.email=lab@example.test commit -q --allow-empty -m first
cd /srv/wheel
printf 'Metadata-Version: 2.1\nName: lab\nVersion: 1\n' >lab-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >lab-1.dist-info/WHEEL
: >lab-1.dist-info/RECORD
python3 -m zipfile -c lab-1-py3-none-any.whl lab-1.dist-info
systemd-run -q python3 -m http.server -b 127.0.0.1 -d /opt/lab 8000
until curl -s -o /dev/null 127.0.0.1:8000; do sleep 1; done`

// modules times one task of each module that works on a host, in a first run and converged. Each tool has a host of its own.
// runner does not look ahead, so that no task's time holds work for another.
func (b *bench) modules() {
	if !b.canBoot("each module") {
		return
	}
	s := b.site("modules", 2)
	defer s.stop()
	for _, box := range s.boxes {
		must(box.Run(modulesSetting))
	}
	playbook := filepath.Join(lab.Root(), "tests/cmd/bench/testdata/modules.yml")
	withRunner := func() report { return s.withRunner(playbook, "-l", "node1", "--no-look-ahead") }
	ourFirst := withRunner()
	var ourLater []report
	for range 3 {
		ourLater = append(ourLater, withRunner())
	}
	theirFirst := s.withAnsible(playbook, "-l", "node2")
	theirLater := s.withAnsible(playbook, "-l", "node2")
	sameOutcomes("modules, first run", ourFirst, theirFirst)
	sameOutcomes("modules, converged", ourLater[0], theirLater)

	ratio := func(task taskReport) float64 { return task.took.Seconds() / timeOf(task.name, ourLater...).Seconds() }
	tasks := slices.DeleteFunc(theirLater.tasks, func(task taskReport) bool { return strings.HasPrefix(task.name, "(") })
	slices.SortFunc(tasks, func(x, y taskReport) int { return cmp.Compare(ratio(x), ratio(y)) })
	for _, task := range tasks {
		ours, theirs := timeOf(task.name, ourFirst), timeOf(task.name, theirFirst)
		result := fmt.Sprintf("%.1fx faster; first run %s, %.1fx", ratio(task), ours, theirs.Seconds()/ours.Seconds())
		for _, slow := range ourLater[1].profile.Slowest {
			if slow.Task == task.name {
				result += "; " + slow.String()
			}
		}
		b.row(task.name+", converged", timeOf(task.name, ourLater...), "Ansible, pipelining", task.took, result, verdict(ratio(task) >= 10, "10x"))
	}
}

// timeOf is the median of a task's times in some runs. runner cuts them to whole milliseconds, so each is rounded up here.
func timeOf(name string, runs ...report) time.Duration {
	var times []time.Duration
	for _, run := range runs {
		at := slices.IndexFunc(run.tasks, func(task taskReport) bool { return task.name == name })
		times = append(times, run.tasks[at].took.Round(time.Millisecond)+time.Millisecond)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

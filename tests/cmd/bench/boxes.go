package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

// site is container hosts on a closed network. Both tools log in to them as ops.
type site struct {
	*bench
	network  *lab.Network
	boxes    []*lab.Box
	name     string
	settings []string
}

// report is what a tool has said of a run.
type report struct {
	wall  time.Duration
	tasks []taskReport
	// profile is runner's alone.
	profile profile
}

type taskReport struct {
	name, status string
	took         time.Duration
}

func (b *bench) site(name string, hosts int, binds ...string) *site {
	s := &site{bench: b, name: name, network: must(lab.StartNetwork())}
	s.boxes = must(s.network.Boot(hosts, binds...))
	b.write(name+"/hosts", strings.Replace(must(s.network.Inventory(b.path(name))), "ansible_user=root", "ansible_user=ops", 1))
	// Every site has the same addresses, so none may find another's connection.
	s.settings = []string{"ANSIBLE_SSH_CONTROL_PATH_DIR=" + b.path(name+"/cp"), "ANSIBLE_REMOTE_TMP=~/.ansible/tmp"}
	return s
}

func (s *site) stop() { check(s.network.Stop()) }

func (s *site) play(command ...string) usage {
	cmd := s.network.Command("env", slices.Concat(s.settings, command, []string{"-i", s.name + "/hosts"})...)
	return s.run(cmd.Path, cmd.Args[1:]...)
}

func (s *site) withRunner(args ...string) report {
	u := s.play(append([]string{s.runner, "--output", "json", "--profile"}, args...)...)
	r := report{wall: u.wall, profile: profileIn(u.output)}
	for line := range strings.Lines(u.output) {
		var event struct {
			Event, Task, Status string
			Seconds             float64
		}
		check(json.Unmarshal([]byte(line), &event))
		if event.Event == "task" {
			took := time.Duration(event.Seconds * float64(time.Second))
			r.tasks = append(r.tasks, taskReport{event.Task, strings.Replace(event.Status, "ignored", "failed", 1), took})
		}
	}
	return r
}

// withAnsible is for a run on one host.
func (s *site) withAnsible(args ...string) report {
	u := s.play(append([]string{"ANSIBLE_STDOUT_CALLBACK=ansible.posix.json", "ansible-playbook"}, args...)...)
	var said struct {
		Plays []struct {
			Tasks []struct {
				Task struct {
					Name     string
					Duration struct{ Start, End time.Time }
				}
				Hosts map[string]map[string]any
			}
		}
	}
	// Warnings come before it.
	_, text, _ := strings.Cut("\n"+u.output, "\n{\n")
	check(json.NewDecoder(strings.NewReader("{" + text)).Decode(&said))
	r := report{wall: u.wall}
	for _, play := range said.Plays {
		for _, one := range play.Tasks {
			for _, result := range one.Hosts {
				r.tasks = append(r.tasks, taskReport{one.Task.Name, statusOf(result), one.Task.Duration.End.Sub(one.Task.Duration.Start)})
			}
		}
	}
	return r
}

func statusOf(result map[string]any) string {
	for _, flag := range []string{"failed", "skipped", "changed"} {
		if result[flag] == true {
			return flag
		}
	}
	return "ok"
}

// canBoot adds a row that says what is missing, if anything is.
func (b *bench) canBoot(work string) bool {
	if _, err := os.Stat(lab.SystemFile("recipe")); err != nil || os.Geteuid() != 0 {
		b.row(work, "", "Ansible, pipelining", "", "NOT MEASURED", "needs root, and make system-root")
		return false
	}
	return true
}

// sameOutcomes compares the tasks that changed or failed. The tools differ in which includes and skipped tasks they list.
func sameOutcomes(work string, ours, theirs report) {
	outcomes := func(r report) (lines []string) {
		for _, task := range r.tasks {
			_, name, inRole := strings.Cut(task.name, " : ")
			if !inRole {
				name = task.name
			}
			if task.status == "changed" || task.status == "failed" {
				lines = append(lines, name+": "+task.status)
			}
		}
		return lines
	}
	if len(ours.tasks) == 0 || !slices.Equal(outcomes(ours), outcomes(theirs)) {
		check(fmt.Errorf("%s: runner reports %q, and Ansible %q", work, outcomes(ours), outcomes(theirs)))
	}
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"
)

// tool is runner or Ansible.
type tool string

const (
	ansible tool = "ansible"
	runner  tool = "runner"
)

// playbookRun is one run of a playbook by one tool.
type playbookRun struct {
	Name     string
	ExitCode int
	Time     time.Duration
	// Log names the file with all that the tool printed.
	Log string
}

// outcome is what one tool made of a project.
type outcome struct {
	// Question says what was asked. A kept answer to another question is not used.
	Question string
	Runs     []playbookRun
	// State is the host's after the last run. It is empty for a cluster.
	State []string
}

// record runs a command, and keeps its output in dir.
func record(dir string, by tool, name string, cmd *exec.Cmd) (playbookRun, error) {
	run := playbookRun{Name: name, Log: filepath.Join(dir, fmt.Sprintf("%s-%s.log", by, name))}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return run, err
	}
	log, err := os.Create(run.Log)
	if err != nil {
		return run, err
	}
	defer log.Close()
	cmd.Stdout = log
	cmd.Stderr = log
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return run, err
	}
	_ = cmd.Wait() // The exit code is part of the answer.
	run.Time = time.Since(start)
	run.ExitCode = cmd.ProcessState.ExitCode()
	if run.ExitCode != 0 {
		return run, fmt.Errorf("%s ended %s with exit code %d. See %s", by, name, run.ExitCode, run.Log)
	}
	return run, nil
}

// beside has both tools answer a question, and compares their tasks.
// Ansible is slow, so its outcome is kept in dir, and it is not asked while runner fails.
func (j judge) beside(dir, question string, ask func(tool) (outcome, error)) (want, got outcome, err error) {
	kept := filepath.Join(dir, "ansible.json")
	text, _ := os.ReadFile(kept)
	isKept := json.Unmarshal(text, &want) == nil && want.Question == question
	if !j.onlyAnsible {
		got, err = ask(runner)
	}
	if isKept {
		return want, got, errors.Join(err, compareRuns(want, got))
	}
	if err != nil {
		return want, got, err
	}
	want, err = ask(ansible)
	if err != nil {
		return want, got, err
	}
	want.Question = question
	return want, got, errors.Join(want.save(kept), compareRuns(want, got))
}

func (o outcome) save(name string) error {
	text, err := json.MarshalIndent(o, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o644)
}

func compareRuns(want, got outcome) error {
	var problems []error
	for i, ours := range got.Runs {
		theirs := want.Runs[i]
		wantTasks, wantErr := readTasks(theirs.Log)
		gotTasks, gotErr := readTasks(ours.Log)
		fmt.Printf("  %-8s Ansible: %s in %.1f s; runner: %s in %.1f s\n",
			ours.Name, summary(wantTasks), theirs.Time.Seconds(), summary(gotTasks), ours.Time.Seconds())
		problems = append(problems, wantErr, gotErr)
		if difference := diff.Diff("Ansible", listing(wantTasks), "runner", listing(gotTasks)); difference != nil {
			problems = append(problems, fmt.Errorf("the tasks of %s differ:\n%s", ours.Name, difference))
		}
	}
	return errors.Join(problems...)
}

// task is a line of runner's --output json, or of the lab's callback plug-in, which adds Action.
type task struct {
	Event, Task, Action, Host, Status string
}

// isReported is false for the steps that runner reports only if they fail.
func (t task) isReported() bool {
	action := t.Action[strings.LastIndex(t.Action, ".")+1:]
	isStructure := slices.Contains([]string{"include_tasks", "include_role", "meta"}, action)
	// Under --tags, 2.20 shows this for a play that has no spec.
	isPhantom := t.Task == "Validating arguments against arg spec None"
	return !isStructure && !isPhantom || t.Status == "failed"
}

func readTasks(log string) ([]task, error) {
	text, err := os.ReadFile(log)
	if err != nil {
		return nil, err
	}
	return parseTasks(string(text))
}

func parseTasks(output string) (tasks []task, err error) {
	for line := range strings.Lines(output) {
		// Ansible's warnings and other callbacks print there too.
		if !strings.HasPrefix(line, `{"event"`) {
			continue
		}
		var t task
		if err := json.Unmarshal([]byte(line), &t); err != nil {
			return nil, fmt.Errorf("%w: %s", err, line)
		}
		if t.Event == "task" && t.isReported() {
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

func summary(tasks []task) string {
	counts := map[string]int{}
	for _, t := range tasks {
		counts[t.Status]++
	}
	return fmt.Sprintf("%d tasks, %d changed, %d skipped", len(tasks), counts["changed"], counts["skipped"])
}

// listing has each host's tasks in their order. The order among hosts is left to chance.
func listing(tasks []task) (text []byte) {
	byHost := map[string][]task{}
	for _, t := range tasks {
		byHost[t.Host] = append(byHost[t.Host], t)
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		for _, t := range byHost[host] {
			text = fmt.Appendf(text, "%s %-7s %s\n", host, t.Status, t.name())
		}
	}
	return text
}

func (t task) name() string {
	// Only Ansible is given another version to accept, and the name shows it.
	if _, rest, found := strings.Cut(t.Task, " <= Ansible version "); found {
		return "Check Ansible version " + rest
	}
	if t.Task == "" {
		return t.Action
	}
	return t.Task
}

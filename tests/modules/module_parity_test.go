package modules

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/modules/builtin"
	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// moduleCase is one task. ROOT in its arguments stands for a folder of its own, which starts as a copy of the scene.
type moduleCase struct {
	Module string         `json:"module"`
	Args   map[string]any `json:"args"`
}

// parity runs cases under both tools.
type parity struct {
	*labtest.Project
	cases []moduleCase
	// ignored names the keys of Ansible's results that are not compared, beyond those that never are.
	ignored string
}

// sceneTime is the time of every file in the scene, so that a time that a task sets or keeps can be compared.
var sceneTime = time.Unix(1_500_000_000, 0)

func newParity(t *testing.T, scene, ignored string, cases []moduleCase) parity {
	t.Parallel()
	p := parity{labtest.NewProject(t), cases, ignored}
	p.Env = append(lab.AnsibleEnv(p.Path("home")), "TZ=XXX-2", "GORACE="+labtest.RaceSettings)
	// Ansible's cron wants crontab to exist even when it edits a file.
	p.Env = append(p.Env, "PATH="+p.Path("bin")+":"+lab.Path(), "TMPDIR="+p.Path("tmp"))
	p.Must("sh", "-ec", "mkdir bin tmp; ln -s /bin/false bin/crontab")
	p.Must("sh", "-ec", fmt.Sprintf("mkdir scene; cd scene; %s\nfind . -exec touch -h -d @%d {} +", scene, sceneTime.Unix()))
	for _, tool := range []string{"ansible", "runner"} {
		p.Must("sh", "-ec", `mkdir $0; for i in $(seq 0 $1); do cp -a scene $0/$i; done`, tool, strconv.Itoa(len(cases)-1))
	}
	return p
}

func (p parity) casesFor(tool string) (cases []moduleCase) {
	for i, c := range p.cases {
		text, _ := json.Marshal(c)
		var own moduleCase
		require.NoError(p.T, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "ROOT", p.Path(fmt.Sprint(tool, "/", i)))), &own))
		cases = append(cases, own)
	}
	return cases
}

func ansiblePython(p *labtest.Project, input any, args ...string) []byte {
	playbook, err := lab.Tool("ansible-playbook")
	require.NoError(p.T, err)
	script, _ := os.ReadFile(playbook)
	python := strings.Fields(strings.TrimPrefix(strings.SplitN(string(script), "\n", 2)[0], "#!"))
	driver, _ := filepath.Abs("testdata/run_modules.py")
	p.WriteJSON("input.json", input)
	return []byte(p.Must("sh", slices.Concat([]string{"-c", `exec "$@" <input.json`, "sh"}, python, []string{driver}, args)...))
}

// compareModules is for modules that do all their work on the host.
func (p parity) compareModules() { p.compare(ansiblePython(p.Project, p.casesFor("ansible"))) }

// compareTasks is for those of which a part runs on the control machine. It is slow, so it gets few cases.
func (p parity) compareTasks() {
	var tasks []object
	var names []string
	for i, c := range p.casesFor("ansible") {
		names = append(names, fmt.Sprint("result", i))
		tasks = append(tasks, object{c.Module: c.Args, "register": names[i], "ignore_errors": true})
	}
	tasks = append(tasks, object{"copy": object{"content": "{{ [" + strings.Join(names, ",") + "] | to_json }}", "dest": p.Path("results")}})
	p.WriteJSON("site.yml", []object{{"hosts": "all", "gather_facts": false, "tasks": tasks}})
	p.Must("ansible-playbook", "-i", "h,", "-c", "local", "site.yml")
	p.compare([]byte(p.Read("results")))
}

type moduleEvent struct {
	Event, Task, Status, Msg string
	Result                   object
}

// runCases reads the arguments at run time, so that a mistake in one case fails that task and does not refuse the run.
func (p parity) runCases(flags ...string) (events []moduleEvent) {
	p.WriteJSON("cases.json", p.casesFor("runner"))
	text := "play \"p\" {\nhosts = \"all\"\ntask \"read\" {\nslurp { src = \"cases.json\" }\nregister = \"file\"\n}\n" +
		"task \"parse\" {\nset_fact { cases = jsondecode(base64decode(file.content)) }\n}\n"
	for i, c := range p.cases {
		text += fmt.Sprintf("task \"%d\" {\nignore_errors = true\n%s {\n", i, c.Module)
		for name := range c.Args {
			text += fmt.Sprintf("%s = cases[%d].args.%[1]s\n", name, i)
		}
		text += "}\n}\n"
	}
	p.Write("site.hcl", text+"}\n")
	for line := range strings.Lines(p.Must("runner", append(flags, "-i", "h,", "-c", "local", "--output", "json", "site.hcl")...)) {
		var event moduleEvent
		require.NoError(p.T, json.Unmarshal([]byte(line), &event))
		if event.Event == "task" {
			events = append(events, event)
		}
	}
	require.Len(p.T, events, 2+len(p.cases))
	return events[2:]
}

func (p parity) compare(ansibleResults []byte) {
	var want []object
	require.NoError(p.T, json.Unmarshal(ansibleResults, &want))
	checked, ran := p.runCases("--check"), p.runCases()
	ignored := strings.Fields("changed failed msg diff invocation warnings deprecations exception ansible_facts elapsed " + p.ignored)
	for i, c := range p.cases {
		args, _ := json.Marshal(c.Args)
		name := fmt.Sprintf("case %d: %s %s\nAnsible: %v\nrunner: %s", i, c.Module, args, want[i]["msg"], ran[i].Msg)
		status := statusOf(want[i])
		if !assert.Equal(p.T, status, ran[i].Status, name) {
			continue
		}
		if c.Module != "get_url" || status != "ignored" { // A check downloads nothing.
			assert.Contains(p.T, []string{status, "skipped"}, checked[i].Status, "--check of %s", name)
		}
		// Where Ansible fails half-way, runner may have touched nothing.
		if files := p.files(fmt.Sprint("runner/", i)); status != "ignored" || !maps.Equal(files, p.files("scene")) {
			assert.Equal(p.T, p.files(fmt.Sprint("ansible/", i)), files, name)
		}
		if status != "ignored" {
			wanted, got := p.flatten("ansible", i, want[i], ignored), p.flatten("runner", i, ran[i].Result, ignored)
			maps.DeleteFunc(got, func(key, _ string) bool { return wanted[key] == "" })
			assert.Equal(p.T, wanted, got, name)
		}
	}
}

// statusOf is the status that runner gives a task with Ansible's result, under ignore_errors.
func statusOf(result object) string {
	switch {
	case result["failed"] == true:
		return "ignored"
	case result["changed"] == true:
		return "changed"
	}
	return "ok"
}

var backupName = regexp.MustCompile(`\.\d+\.\d{4}-[-\d@:]+~`)

// files adds to the tree each file's number of names, and its time unless that is now.
func (p parity) files(dir string) map[string]string {
	files := map[string]string{}
	for name, description := range p.Tree(dir) {
		if info, err := os.Lstat(p.Path(dir + "/" + name)); err == nil && info.Mode().Type()&(fs.ModeDir|fs.ModeSymlink) == 0 {
			description += fmt.Sprint(" links=", info.Sys().(*syscall.Stat_t).Nlink)
			if time.Since(info.ModTime()) > time.Hour {
				description += fmt.Sprint(" time=", info.ModTime().Unix())
			}
		}
		files[backupName.ReplaceAllString(name, ".BACKUP")] = description
	}
	return files
}

// flatten gives each leaf of a result under its path. The files of find are keyed by name, since Ansible's order is by chance.
func (p parity) flatten(tool string, i int, result object, ignored []string) map[string]string {
	leaves := map[string]string{}
	plain := func(v any) string {
		text, _ := json.Marshal(v)
		rooted := strings.NewReplacer(p.Path(fmt.Sprint(tool, "/", i)), "ROOT", `/"`, `"`).Replace(string(text))
		return backupName.ReplaceAllString(rooted, ".BACKUP")
	}
	var add func(path string, v any)
	add = func(path string, v any) {
		items, _ := v.([]any)
		if fields, isMap := v.(object); isMap {
			for key, field := range fields {
				if !slices.Contains(ignored, key) && (key != "size" || fields["state"] == nil || fields["state"] == "file") {
					add(path+"."+plain(key), field)
				}
			}
		} else if len(items) > 0 && labtest.Dig(items[0], "path") != nil {
			for _, item := range items {
				add(path+"."+plain(labtest.Dig(item, "path")), item)
			}
		} else if v != nil {
			leaves[path] = plain(v)
		}
	}
	add("", result)
	return leaves
}

// Each argument, alias and choice that Ansible documents is declared here, if only to be refused by name.
func TestEveryArgumentOfAnsibleIsDeclared(t *testing.T) {
	t.Parallel()
	ours := map[string]*module.Module{}
	for _, m := range builtin.Modules() {
		if !strings.HasPrefix(m.Name, "kube") && !strings.HasPrefix(m.Name, "etcd_") &&
			!slices.Contains([]string{"helm", "preview", "warn"}, m.Name) {
			ours[m.Name] = m
		}
	}
	var theirs map[string]map[string]struct{ Aliases, Choices []string }
	documented := ansiblePython(labtest.NewProject(t), nil, append([]string{"--arguments"}, sortedKeys(ours)...)...)
	require.NoError(t, json.Unmarshal(documented, &theirs))
	require.Len(t, theirs, len(ours))
	for moduleName, options := range theirs {
		declared := map[string]module.Arg{"free_form": {}, "free-form": {}, "key_value": {}} // Those stand for a way to write arguments.
		for _, arg := range ours[moduleName].Args {
			for _, name := range append([]string{arg.Name}, arg.Aliases...) {
				declared[name] = arg
			}
		}
		for name, option := range options {
			if strings.HasPrefix(name, "_") { // Only an action plug-in passes these to its module.
				continue
			}
			assert.Subset(t, sortedKeys(declared), append(option.Aliases, name), moduleName)
			if declared[name].Choices != nil {
				assert.Subset(t, declared[name].Choices, option.Choices, "%s %s", moduleName, name)
			}
		}
	}
}

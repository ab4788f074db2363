package twins

import (
	"fmt"
	"strings"
)

// task is a task, a block or a handler.
type task struct {
	Name          string `yaml:"name,omitempty"`
	Module        fields `yaml:",inline"`
	Block         []task `yaml:"block,omitempty"`
	Rescue        []task `yaml:"rescue,omitempty"`
	Always        []task `yaml:"always,omitempty"`
	When          string `yaml:"when,omitempty"`
	Loop          any    `yaml:"loop,omitempty,flow"`
	LoopControl   fields `yaml:"loop_control,omitempty,flow"`
	Register      string `yaml:"register,omitempty"`
	ChangedWhen   string `yaml:"changed_when,omitempty"`
	FailedWhen    string `yaml:"failed_when,omitempty"`
	Until         string `yaml:"until,omitempty"`
	Retries       int    `yaml:"retries,omitempty"`
	Delay         *int   `yaml:"delay,omitempty"`
	Notify        string `yaml:"notify,omitempty"`
	Listen        string `yaml:"listen,omitempty"`
	RunOnce       bool   `yaml:"run_once,omitempty"`
	DelegateTo    string `yaml:"delegate_to,omitempty"`
	DelegateFacts bool   `yaml:"delegate_facts,omitempty"`
	CheckMode     bool   `yaml:"check_mode,omitempty"`
	keywords      `yaml:",inline"`

	// risky says that the task may fail, depending on what ran before it and as whom.
	risky bool
	// complete says that further keywords would spoil the task.
	complete bool
	// needsRoot says that the task becomes root, whatever it inherits.
	needsRoot bool
}

// scope is where a task stands.
type scope struct {
	depth int
	// rescued says that a rescue takes on a failure here.
	rescued bool
	// noRescue is set under any_errors_fatal and run_once. It also rules out roles, which may have a rescue.
	noRescue bool
	// handlers are the names that may be notified.
	handlers []string
}

func (s scope) deeper() scope {
	s.depth++
	return s
}

// tasks returns between least and most steps, some of which are several tasks.
func (g *generator) tasks(s scope, least, most int) (list []task) {
	for range g.between(least, most) {
		steps := []weighted[func(scope) []task]{{26, g.plainTask}, {3, g.accountChange}, {2, g.factChange}, {3, g.meta}, {1, g.lastingFailure}}
		if s.depth < 2 {
			steps = append(steps, []weighted[func(scope) []task]{{6, g.block}, {3, g.includeTasks}, {1, g.includeRole}}...)
		}
		list = append(list, pickWeighted(g, steps)(s)...)
	}
	return list
}

// plainTask returns a module with keywords, and often a task that prints its result.
func (g *generator) plainTask(s scope) []task {
	t := g.action()
	if !t.complete {
		g.addKeywords(&t)
	}
	if g.chance(30) {
		t.Notify = g.oneOf(s.handlers...)
	}
	if t.risky {
		t.IgnoreErrors = !s.rescued || t.RunOnce || g.chance(30)
	}
	if t.needsRoot {
		t.Become = new(true)
		t.BecomeUser = "root"
	}
	if t.Register != "" && g.chance(70) {
		return []task{t, g.seeResult(t.Register)}
	}
	return []task{t}
}

func (g *generator) addKeywords(t *task) {
	t.keywords = g.keywords("task", 12)
	if g.chance(25) {
		t.When = g.condition()
	}
	if g.chance(15) {
		g.addLoop(t)
	}
	if g.chance(35) {
		t.Register = g.register()
	}
	if g.chance(12) {
		t.ChangedWhen = g.oneOf("false", "true", "number > 1")
	}
	if g.chance(6) {
		t.FailedWhen = g.oneOf("false", "number == 2", "item | default(0) == 2")
		t.risky = true
	}
	t.RunOnce = g.chance(8)
}

func (g *generator) addLoop(t *task) {
	t.Loop = pick[any](g, []int{1, 2}, []int{2, 1}, "{{ range(number) | list }}", "{{ [] }}")
	if g.chance(30) {
		t.When = g.oneOf("item != 1", "item != number", "item > 5")
	}
}

func (g *generator) register() string { return g.oneOf("first", "second") }

func (g *generator) oneHost() string { return fmt.Sprint("number == ", g.between(1, Hosts)) }

func (g *generator) condition() string {
	condition := g.oneOf(
		"number != 1", "number is odd", "number < 3", "'db' in group_names", "size | int > 0", "colour != 'all'",
		"RESULT is defined and RESULT is changed", "RESULT is not defined or RESULT is not failed",
		"RESULT is not defined or RESULT is not skipped", "RESULT.rc | default(0) == 0",
		"ansible_facts.user_id | default('root') == 'root'", "ansible_local.twin is not defined",
	)
	return strings.ReplaceAll(condition, "RESULT", g.register())
}

// lastingFailure takes one host out of the run, unless it is rescued.
func (g *generator) lastingFailure(scope) []task {
	t := g.failure()
	t.When = g.oneHost()
	if g.chance(15) {
		t.Module = fields{"set_fact": fields{"ansible_port": 1}}
		t.When = "number == 3" // No task is delegated to this host.
	}
	return []task{t}
}

func (g *generator) meta(scope) []task {
	t := task{Module: fields{"meta": "flush_handlers"}}
	switch g.IntN(12) {
	case 0:
		t.Module["meta"] = "end_host"
		t.When = g.oneHost()
	case 1:
		t.Module["meta"] = g.oneOf("clear_facts", "noop", "reset_connection", "end_batch")
	case 2, 3:
		t.When = g.condition()
	}
	return []task{t}
}

func (g *generator) block(s scope) []task {
	t := task{keywords: g.keywords("block", 15)}
	if g.chance(20) {
		t.When = g.condition()
	}
	if g.chance(10) {
		t.Notify = g.oneOf(s.handlers...)
	}
	t.IgnoreErrors = g.chance(5)
	t.RunOnce = s.depth == 0 && g.chance(6)
	s.noRescue = s.noRescue || t.RunOnce
	withRescue := !s.noRescue && g.chance(70)
	inner := s.deeper()
	inner.rescued = s.rescued || withRescue
	t.Block = g.tasks(inner, 1, 3)
	if inner.rescued && g.chance(75) {
		failure := g.failure()
		failure.When = g.oneOf("", "number is odd", g.oneHost())
		t.Block = append(t.Block, failure, g.seeVariables())
	}
	if withRescue {
		t.Rescue = append([]task{g.seeFailure()}, g.tasks(s.deeper(), 0, 2)...)
	}
	if g.chance(45) {
		t.Always = g.tasks(s.deeper(), 1, 2)
	}
	return []task{t}
}

func (g *generator) includeTasks(s scope) []task {
	file := g.name("tasks") + ".yml"
	g.writeYAML(file, g.tasks(s.deeper(), 1, 3))
	path := "{{ playbook_dir }}/" + file
	if g.chance(35) {
		return g.imported("import_tasks", path)
	}
	return g.included("include_tasks", fields{"file": path})
}

func (g *generator) includeRole(s scope) []task {
	if len(g.roles) == 0 || s.noRescue {
		return g.includeTasks(s)
	}
	args := fields{"name": g.oneOf(g.roles...)}
	if g.chance(35) {
		return g.imported("import_role", args)
	}
	args["public"] = g.chance(30)
	return g.included("include_role", args)
}

func (g *generator) imported(module string, args any) []task {
	t := task{Module: fields{module: args}, keywords: g.keywords("import", 15)}
	if g.chance(30) {
		t.When = g.condition()
	}
	return []task{t}
}

func (g *generator) included(module string, args fields) []task {
	own := g.keywords("include", 20)
	t := task{Name: g.name("include"), Module: fields{module: args}, keywords: keywords{Vars: own.Vars, Tags: own.Tags}}
	if g.chance(35) {
		args["apply"] = g.keywords("apply", 30)
	}
	if g.chance(30) {
		t.When = g.condition()
	}
	if g.chance(25) {
		t.Loop = []int{1, 2}
		t.LoopControl = fields{"loop_var": "outer"}
	}
	return []task{t}
}

package yamlplaybook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// tasks reads a list of tasks and blocks.
func (l *Loader) tasks(node *value.Node, at place) (steps []*playbook.Step) {
	for _, item := range l.list(node, "Tasks") {
		if l.state.Stopped() || item.IsNull() {
			continue
		}
		if s := l.taskOrBlock(item, at); s != nil {
			steps = append(steps, s)
		}
	}
	return steps
}

// taskOrBlock gives nil after a mistake.
func (l *Loader) taskOrBlock(node *value.Node, at place) *playbook.Step {
	if node.Form != value.MapForm {
		l.isMapOf(node, "task")
		return nil
	}
	if cmp.Or(node.Child("block"), node.Child("rescue"), node.Child("always")) != nil {
		return l.block(node, at)
	}
	a, ok := l.findAction(node, at)
	if !ok {
		return nil
	}
	if at.inHandler && (a.short() == "import_role" || a.short() == "include_role") {
		l.errorf(a.where, fmt.Sprintf("Using '%s' as a handler is not supported", a.name), "Put it in a file for include_tasks.")
	}
	return l.call(node, a, at)
}

func (l *Loader) call(node *value.Node, a action, at place) *playbook.Step {
	switch a.short() {
	case "import_tasks":
		return l.importTasks(node, a, at)
	case "include_tasks":
		return l.includeTasks(node, a, at)
	case "import_role":
		return l.importRole(node, a, at)
	case "include_role":
		return l.includeRole(node, a, at)
	case "meta":
		return l.meta(node, a, at)
	case "include":
		return l.oldInclude(node, a, at)
	}
	if strings.Contains(a.name, "{{") {
		return l.computedAction(node, a, at)
	}
	s, inside := l.task(playbook.TaskStep, node, a, at)
	l.callModule(s, node, a, inside)
	if s.Module.RunsOnce {
		s.RunOnce = eval.Constant(value.Bool(true), s.Where)
	} else if s.RunOnce != nil && s.Play.Free {
		l.warn(s.Where, "run_once has no effect with the strategy free", "As in Ansible, the task runs on every host.")
	}
	return s
}

func (l *Loader) block(node *value.Node, at place) *playbook.Step {
	l.isMapOf(node, "block")
	s, inside := l.step(playbook.BlockStep, node, at)
	if node.Child("block") == nil {
		l.errorf(node.Where, "rescue and always cannot be used without block", "Check their indentation.")
	}
	s.Steps = l.tasks(node.Child("block"), inside)
	s.Rescue = l.tasks(node.Child("rescue"), inside)
	s.Always = l.tasks(node.Child("always"), inside)
	return s
}

// checkTask checks the keywords of a task, or of an include.
func (l *Loader) checkTask(node *value.Node, a action, kind string, at place) {
	also := slices.DeleteFunc(node.KeyNames(), func(key string) bool { return key != a.key && !strings.HasPrefix(key, "with_") })
	if at.inHandler {
		also = append(also, "listen")
	}
	l.isMapOf(node, kind, also...)
}

// task decodes all of a task but its action.
func (l *Loader) task(kind playbook.Kind, node *value.Node, a action, at place) (*playbook.Step, place) {
	if kind == playbook.IncludeStep {
		l.checkTask(node, a, "include", at)
	} else {
		l.checkTask(node, a, "task", at)
	}
	s, inside := l.step(kind, node, at)
	if a.key == "local_action" {
		inside = inside.with("delegate_to", eval.Constant(value.String("localhost"), a.where))
	}
	if at.inHandler {
		s.Handler = &playbook.Handler{Listen: l.names(node.Child("listen"))}
	}
	inherited := inside.keywords
	s.Task = &playbook.Task{
		Call: playbook.Call{Module: standIn(a.short()), Action: a.name, ModuleWhere: a.where},
		Verdict: playbook.Verdict{
			Until:             conditions(node.Child("until")),
			Retries:           written(node.Child("retries")),
			Delay:             written(node.Child("delay")),
			ChangedWhen:       conditions(node.Child("changed_when")),
			FailedWhen:        conditions(node.Child("failed_when")),
			IgnoreErrors:      inherited["ignore_errors"],
			IgnoreUnreachable: inherited["ignore_unreachable"],
		},
		Manner: playbook.Manner{
			Async:         written(node.Child("async")),
			Poll:          written(node.Child("poll")),
			Timeout:       inherited["timeout"],
			CheckMode:     inherited["check_mode"],
			Diff:          inherited["diff"],
			NoLog:         inherited["no_log"],
			DelegateTo:    inherited["delegate_to"],
			DelegateFacts: inherited["delegate_facts"],
		},
		ForAllHosts: playbook.ForAllHosts{
			RunOnce:        inherited["run_once"],
			Throttle:       inherited["throttle"],
			AnyErrorsFatal: inherited["any_errors_fatal"],
		},
	}
	if name := node.Child("name"); s.Name == "" {
		s.Name, s.Nameless = a.name, true
	} else if name.Form == value.TemplateForm {
		s.Title = eval.Written(name)
	}
	if notify := inside.notify; len(oneOrMore(notify)) > 0 && kind == playbook.TaskStep {
		s.Topics = eval.Written(notify)
		s.NotifyWhere = notify.Where
		s.NotifyNames = l.names(notify)
	}
	if register := node.Child("register"); !register.IsNull() && !l.state.Refuse(register.Where, value.CheckName(register.Value)) {
		s.Register = register.Value.AsString()
		l.defineAtRuntime(s.Register)
	}
	s.Unsupported = l.missingPlugins(without(node, a.key, "name", "vars", "args"))
	l.loop(s, node)
	return s, inside
}

// missingPlugins finds the filters, tests and lookups in a task's keywords that runner does not have.
func (l *Loader) missingPlugins(keywords *value.Node) (problems source.Problems) {
	for i, key := range keywords.KeyNames() {
		isCondition := slices.Contains([]string{"when", "until", "changed_when", "failed_when"}, key)
		problems = append(problems, l.Env.MissingPlugins(keywords.Items[i], isCondition)...)
	}
	return problems
}

func (l *Loader) loop(s *playbook.Step, node *value.Node) {
	for i, key := range node.KeyNames() {
		given := node.Items[i]
		lookup, isWith := strings.CutPrefix(key, "with_")
		switch {
		case !isWith && (key != "loop" || given.IsNull()):
		case s.Loop != nil:
			l.errorf(given.Where, "Duplicate loop in task: "+key, "A task has one loop.")
		case given.IsNull():
			l.errorf(given.Where, "You must specify a value when using "+key, "")
		case isWith:
			s.Loop = with(lookup, s.Action, given)
			s.Unsupported = append(s.Unsupported, source.At(given.Where, l.Env.CheckLookup(lookup))...)
		default:
			s.Loop = loop(given)
		}
	}
	control := node.Child("loop_control")
	if control.IsNull() {
		return
	}
	l.isMapOf(control, "loop_control", "loop_var", "index_var", "label", "pause", "extended", "extended_allitems", "break_when")
	s.LoopControl = playbook.LoopControl{
		Var: l.loopVariable(s, control.Child("loop_var")), IndexVar: l.loopVariable(s, control.Child("index_var")),
		Label: written(control.Child("label")), Pause: written(control.Child("pause")), BreakWhen: conditions(control.Child("break_when")),
		Extended: written(control.Child("extended")), AllItems: written(control.Child("extended_allitems")),
	}
}

func (l *Loader) loopVariable(s *playbook.Step, node *value.Node) string {
	if node.IsNull() {
		return ""
	}
	name := l.staticText(s, node, "the name of a loop's variable")
	if name != "" {
		l.state.Refuse(node.Where, value.CheckName(value.String(name)))
	}
	return name
}

func (l *Loader) meta(node *value.Node, a action, at place) *playbook.Step {
	s, _ := l.task(playbook.MetaStep, node, a, at)
	what := l.arguments(node, a, false).text
	if what == nil {
		what = &value.Node{Where: a.where}
	}
	s.Meta = playbook.Meta(strings.TrimSpace(what.Value.AsString()))
	switch {
	case !slices.Contains(playbook.MetaActions(), string(s.Meta)):
		l.errorf(what.Where, fmt.Sprintf("Invalid meta action requested: %s", s.Meta), "%s",
			source.SuggestOrList(string(s.Meta), playbook.MetaActions()))
	case at.inHandler && s.Meta == "flush_handlers":
		// Ansible fails on it only once it is notified.
		s.Kind, s.Meta = playbook.TaskStep, ""
		s.Unsupported = append(s.Unsupported, cannotRun(what.Where, "flush_handlers cannot be used as a handler", "Make it a task."))
	case at.inHandler && s.Meta == playbook.EndRole:
		l.errorf(what.Where, fmt.Sprintf("%s cannot be used as a handler", s.Meta), "")
	case s.Meta == playbook.EndRole && at.role == nil:
		l.errorf(what.Where, "Cannot execute 'end_role' from outside of a role", "")
	case s.Meta == "flush_handlers":
		s.Kind, s.Meta = playbook.FlushStep, ""
	case s.When != nil && (s.Meta == playbook.ResetConnection || s.Meta == playbook.RefreshInventory):
		l.warn(s.When.Where(), fmt.Sprintf("%s does not support when", s.Meta), "As in Ansible, it is done in any case.")
		s.When = nil
	}
	return s
}

// handlers reads a list of handlers. Blocks and imports among them only lend their keywords.
func (l *Loader) handlers(node *value.Node, at place) (handlers []*playbook.Step) {
	at.inHandler, at.notify = true, nil
	siblings := new([]*playbook.Step)
	for i, root := range l.tasks(node, at) {
		isBlock := root.Kind == playbook.BlockStep && i < len(node.Items) && node.Items[i].Child("block") != nil
		if isBlock {
			siblings = new([]*playbook.Step)
		}
		root.Walk(func(s *playbook.Step) {
			if s.Task != nil {
				l.nameHandler(s, handlers)
				s.Siblings = siblings
				*siblings = append(*siblings, s)
				handlers = append(handlers, s)
			}
		})
		if isBlock {
			siblings = new([]*playbook.Step)
		}
	}
	return handlers
}

// nameHandler puts the variables in a handler's name in place, as far as they are the same for all hosts.
func (l *Loader) nameHandler(s *playbook.Step, earlier []*playbook.Step) {
	if s.Title != nil {
		if name, err := l.static(s, value.TextNode(s.Name, s.Where)); err == nil && !name.HasSecret() {
			s.Name, s.Title = name.Text(), nil
		}
	}
	for _, other := range earlier {
		if other.Name == s.Name {
			s.Twin++
		}
	}
}

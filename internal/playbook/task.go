package playbook

import (
	"cmp"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Task is what tasks and handlers have. An include and a meta step have it too, with a module that is only a name.
type Task struct {
	Call
	Register    string
	Loop        value.Expression
	LoopControl LoopControl
	Verdict
	Manner
	ForAllHosts
	Notifying
}

// Call is a module and its arguments.
type Call struct {
	Module      *module.Module
	ModuleWhere source.Position
	// Action is the module's name as it was written in YAML.
	Action string
	// Args is keyed by each argument's own name, even where an alias was written.
	Args map[string]*value.Node
	// WeakerArgs holds maps of arguments that count where Args has none, from the weakest to the strongest.
	WeakerArgs []*value.Node
	// GathersWhatIsRead marks a play's Gathering that names no subset, so that it needs only the facts that the run may read.
	GathersWhatIsRead bool
	// CountsAsGathering marks a task after which no play gathers under the setting gathering = smart.
	CountsAsGathering bool
}

// LoopControl is the keyword loop_control.
type LoopControl struct {
	Var, IndexVar                               string
	Label, Pause, Extended, AllItems, BreakWhen value.Expression
}

// Verdict is the keywords that judge a result.
type Verdict struct {
	Until, Retries, Delay           value.Expression
	ChangedWhen, FailedWhen         value.Expression
	IgnoreErrors, IgnoreUnreachable value.Expression
}

// Manner is the keywords that say how and where the module is called, and what is shown of it.
type Manner struct {
	Timeout, Async, Poll      value.Expression
	DelegateTo, DelegateFacts value.Expression
	CheckMode, Diff, NoLog    value.Expression
}

// ForAllHosts is the keywords that the first host's variables decide.
type ForAllHosts struct {
	// Title is set for a name that has variables in it.
	Title                             value.Expression
	RunOnce, Throttle, AnyErrorsFatal value.Expression
}

// Policy is ForAllHosts, evaluated.
type Policy struct {
	RunOnce, AnyErrorsFatal bool
	Throttle                int
}

// Notifying is the keyword notify.
type Notifying struct {
	// NotifyNames is notify as it was written, at NotifyWhere. Link turns it into Notify.
	NotifyNames []string
	NotifyWhere source.Position
	Notify      []*Step
	// Topics stands in for NotifyNames where handlers are found during the run, as an include may bring more.
	Topics value.Expression
}

// LoopVar is the name of the variable that holds a loop's item.
func (t *Task) LoopVar() string { return cmp.Or(t.LoopControl.Var, "item") }

// HasPolicy is false for a task whose Policy is the zero one, and whose name has no variables.
func (t *Task) HasPolicy() bool {
	return cmp.Or(t.Title, t.RunOnce, t.Throttle, t.AnyErrorsFatal) != nil
}

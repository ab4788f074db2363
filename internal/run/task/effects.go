package task

import (
	"maps"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// TakeEffect sets the variables and facts, and adds the hosts, that a module's result asks for.
// What goes to a delegate is taken out of the outcome.
func (t *Task) TakeEffect(o *Outcome) error {
	t.addHosts(o)
	if len(o.Facts)+len(o.Definitions)+len(o.HostFacts) == 0 {
		return nil
	}
	if _, has := o.Values["ansible_facts"]; !has && len(o.HostFacts) > 0 {
		o.Set("ansible_facts", value.Object(o.HostFacts))
	}
	to, err := t.FactsHost()
	if err != nil {
		return err
	}
	t.undo.Remember(to, o.Facts, o.Definitions)
	for name, fact := range o.Facts {
		if declared := t.resolver.Declaration(name); declared != nil {
			declared.Hide(value.Const(fact), t.evaluator.Env.Secrets)
		}
		to.Set(fact, name)
	}
	o.ShareWith(to)
	if t.Step.CountsAsGathering {
		to.NoteGathering()
	}
	if delegated, _ := t.Flag(t.Step.DelegateFacts, false); delegated && t.Step.DelegateTo != nil {
		o.dropEffects()
	}
	return nil
}

func (t *Task) addHosts(o *Outcome) {
	for _, added := range o.AddHosts {
		differs := t.addHost(added.Name, added.Groups, added.Vars)
		if differs && t.Step.Dialect.Results.BookkeepingChanges {
			o.Changed = true
			t.noteAdded(added.Name)
		}
		t.evaluator.Vars.AddParents(added.Groups, added.Parents)
	}
}

func (t *Task) noteAdded(name string) {
	if name != t.Host.Name {
		t.evaluator.Vars.NoteAdded(name)
	}
}

func (t *Task) addHost(name string, groups []string, values map[string]value.Value) (differs bool) {
	onlyJoins := name == t.Host.Name && len(groups) == 1 && values == nil
	if onlyJoins && t.resolver.PlayHosts != nil {
		return t.resolver.JoinGroup(groups[0])
	}
	return t.evaluator.Vars.AddHost(name, groups, values)
}

// UndoEffects takes back the variables and facts of a task that has failed. Each item has seen those of the items before it.
func (t *Task) UndoEffects(o *Outcome) {
	t.undo.Apply()
	o.dropEffects()
}

func (o *Outcome) dropEffects() { o.Facts, o.Definitions, o.HostFacts = nil, nil, nil }

// ShareWith gives a host the definitions and facts of an outcome.
func (o *Outcome) ShareWith(host *vars.Host) {
	host.Include(o.Definitions)
	host.AddFacts(o.HostFacts)
}

// FactsHost is the host that gets the task's facts: its own, unless it has delegate_facts.
func (t *Task) FactsHost() (*vars.Host, error) {
	if delegated, err := t.Flag(t.Step.DelegateFacts, false); !delegated {
		return t.Host, err
	}
	delegate, err := t.Delegate()
	return delegate.Host, err
}

// UnknownFacts is what a task that sets variables leaves them as, when it is not known whether it runs or what it sets.
func (t *Task) UnknownFacts() map[string]value.Value {
	if !t.Step.Module.SetsVariables {
		return nil
	}
	facts := map[string]value.Value{}
	for key, node := range t.Step.Args {
		if _, declared := t.Step.Module.Arg(key); declared {
			continue
		}
		if name, err := t.Scope.Node(value.TextNode(key, t.Step.Where)); err == nil && name.IsString() {
			facts[name.AsString()] = t.eitherWay(name.AsString(), node)
		}
	}
	return facts
}

// eitherWay is a variable's value if setting it would make no difference, and else unknown.
func (t *Task) eitherWay(name string, definition *value.Node) value.Value {
	if !t.Step.Dialect.Walk.OnlySureFailures {
		return value.Unknown()
	}
	after, errAfter := t.Scope.Node(definition)
	if errAfter != nil || !after.IsWhollyKnown() {
		return value.Unknown()
	}
	if before, err := t.Scope.Variable(name); err != nil || !before.IsWhollyKnown() || !value.Equal(before, after) {
		return value.Unknown()
	}
	return after
}

// ExpectFacts follows a module that may return facts, and that has not been run.
func (t *Task) ExpectFacts() {
	to, _ := t.FactsHost()
	if t.Step.Module.GathersFacts {
		to.GatherFacts()
	} else if t.Step.Module.ReturnsFacts {
		to.ExpectFacts()
	}
}

// Variables is what a task's outcome gives its host: its facts, and its result under the registered name.
func (t *Task) Variables(o *Outcome) map[string]value.Value {
	if t.Step.Register == "" {
		return o.Facts
	}
	variables := make(map[string]value.Value, len(o.Facts)+1)
	maps.Copy(variables, o.Facts)
	// What a host has printed may hold a secret that it was given.
	variables[t.Step.Register] = t.evaluator.Env.Secrets.Recognize(o.Value(t.Step))
	return variables
}

// RegisterSkipped gives the tasks below a step that the host does not enter their registered results.
func (t *Task) RegisterSkipped(o Outcome) {
	if len(t.Step.Registers) == 0 {
		return
	}
	if skipped := Skip(); !o.Unpredictable {
		t.Host.Set(skipped.Value(nil), t.Step.Registers...)
	} else {
		t.Host.Set(value.Unknown(), t.Step.Registers...)
	}
}

// ReadVarsFile reads the first file that exists of those that an entry of vars_files names for this host.
// With beforeFacts, it will be asked again, so finding none is no cause for a warning.
func (t *Task) ReadVarsFile(beforeFacts bool) error {
	passOver := func(where source.Position, why string) error {
		if !beforeFacts {
			t.Scope.Warnf(where, "This entry of vars_files is passed over", "%s", why)
		}
		return nil
	}
	t.Host.Bind(t.Step, value.Vars{})
	for _, e := range t.Step.VarsFile.Names {
		name, err := t.Scope.Text(e)
		if value.IsUndefined(err) {
			return passOver(e.Where(), "Its name needs a variable that is not defined.")
		}
		if err != nil {
			return err
		}
		if variables, err := t.Step.VarsFile.Read(name); variables != nil || err != nil {
			t.Host.Bind(t.Step, variables)
			return err
		}
	}
	return passOver(t.Step.Where, "There is no such file.")
}

// Inclusion evaluates what an include names, for one item of its loop.
func (t *Task) Inclusion() (playbook.Inclusion, error) {
	target, err := t.Scope.Text(t.Step.Include.Target)
	inclusion := playbook.Inclusion{Target: target}
	if t.turn != nil {
		inclusion.Vars = value.Consts(t.turn)
		key := value.List(t.turn[t.Step.LoopVar()], t.turn[t.Step.LoopControl.IndexVar], t.turn["ansible_loop"].Field("index"))
		inclusion.Key = key.UnknownAsNull().JSON()
	}
	return inclusion, err
}

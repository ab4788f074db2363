package schedule

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// recorder writes down each job as "step@host", and fails those that it is told to.
type recorder struct {
	mu    sync.Mutex
	fails []string
	log   []string
	said  string
}

func (r *recorder) do(prefix string, job Job) Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := prefix + job.Step.Name + "@" + job.Host.Name
	if slices.Contains(r.fails, entry) {
		r.log = append(r.log, entry+"!")
		return Result{Status: event.Failed, Incomplete: true}
	}
	if prefix != "enter:" {
		r.log = append(r.log, entry)
	}
	return Result{Status: event.OK}
}

func (r *recorder) RunTask(_ context.Context, job Job) Result {
	result := r.do("", job)
	if result.Status == event.OK {
		result.Notify = job.Step.Notify
	}
	return result
}

func (r *recorder) Enter(_ context.Context, job Job) Entry {
	result, target := r.do("enter:", job), map[string]string{"a": "x", "b": "y", "c": "x"}[job.Host.Name]
	return Entry{Result: result, Entered: result.Status == event.OK, Inclusions: []playbook.Inclusion{{Target: target}}}
}

func (*recorder) Policy(_ context.Context, job Job) (playbook.Policy, Result) {
	return playbook.Policy{RunOnce: job.Step.RunOnce != nil}, Result{}
}

func (*recorder) Meta(context.Context, Job) Result                              { return Result{} }
func (r *recorder) LeaveRole(context.Context, Job) Result                       { return Result{} }
func (r *recorder) FinishRole(_ context.Context, job Job) Result                { return r.do("finish:", job) }
func (*recorder) Fail(Job, error) Result                                        { return Result{Status: event.Failed} }
func (*recorder) NeedsRescue(failed bool) bool                                  { return failed }
func (*recorder) LeftDue(context.Context, Job) (due []*playbook.Step, _ Result) { return nil, Result{} }
func (*recorder) Done(context.Context, Job) Result                              { return Result{} }
func (*recorder) Dropped(context.Context, Job) Result                           { return Result{} }
func (*recorder) Planned(*Plan)                                                 {}
func (*recorder) BatchStarted(*Batch)                                           {}
func (*recorder) TaskStarted(*Batch, *playbook.Step, int)                       {}
func (r *recorder) Say(_ event.Kind, message string)                            { r.said += message }

type constant struct{ value.Value }

func (c constant) Eval(value.Scope) (value.Value, error) { return c.Value, nil }
func (constant) Mentions() []string                      { return nil }
func (constant) Where() source.Position                  { return source.Position{} }

type (
	step  = playbook.Step
	steps = []*playbook.Step
)

// keeper marks a task as one whose role is finished. It is never called.
type keeper struct{ module.Keeper }

func task(name string, notify ...string) *step {
	return &step{Kind: playbook.TaskStep, Name: name, Task: &playbook.Task{Call: playbook.Call{Module: &module.Module{Keeper: keeper{}}}, Notifying: playbook.Notifying{NotifyNames: notify}}}
}

func role(inner ...*step) *step {
	s := &step{Kind: playbook.RoleStep, Name: "r", Role: &playbook.Role{}, Body: playbook.Body{Steps: inner}}
	s.Role.Step = s
	return s
}

func adopt(parent *step, children steps) {
	for _, s := range children {
		s.Parent, s.Play = parent, parent.Play
		if s.Role == nil {
			s.Role = parent.Role
		}
		adopt(s, slices.Concat(s.Steps, s.Rescue, s.Always))
	}
}

type scenario struct {
	play            playbook.Play
	steps           steps
	fails, leaveOut string
	want, says      string
}

// check runs the play on the hosts a, b and c, one job at a time.
func (c scenario) check(t *testing.T) {
	play := &c.play
	play.Step, play.Hosts = &step{Play: play, Body: playbook.Body{Steps: c.steps}}, constant{value.String("all")}
	for _, handler := range play.Handlers {
		handler.Handler = &playbook.Handler{}
	}
	adopt(play.Step, slices.Concat(c.steps, play.Handlers))
	require.Empty(t, play.Link())
	env := eval.NewEnv(source.NewFiles(nil), &vault.Keyring{})
	hosts, _ := inventory.Load(t.Context(), env, []string{"a,b,c"}, inventory.Options{})
	r := &recorder{fails: strings.Fields(c.fails)}
	(&Scheduler{
		Options: Options{Forks: 1, Prune: true, Selects: func(host string) bool { return !strings.Contains(c.leaveOut, host) }},
		Env:     env, Vars: vars.NewStore(vars.Inputs{Inventory: hosts}), Executor: r, Handlers: r, Observer: r,
	}).Run(t.Context(), []*playbook.Play{play})
	assert.Equal(t, c.want, strings.Join(r.log, " "))
	assert.Contains(t, r.said, c.says)
}

func number(n int) value.Expression { return constant{value.Int(n)} }

func TestOrderAndFailures(t *testing.T) {
	once := task("once")
	once.RunOnce = constant{value.Bool(true)}
	for name, c := range map[string]scenario{
		"a failed host is left out": {steps: steps{task("1"), task("2")}, fails: "1@b", want: "1@a 1@b! 1@c 2@a 2@c"},
		"serial": {play: playbook.Play{Serial: number(2)}, steps: steps{task("1"), task("2")},
			want: "1@a 1@b 2@a 2@b 1@c 2@c"},
		"a batch that fails whole ends the run": {play: playbook.Play{Serial: number(1)}, steps: steps{task("1")}, fails: "1@a", want: "1@a!"},
		"all share the fate of run_once":        {steps: steps{once, task("2")}, fails: "once@a", want: "once@a!"},
		"rescue and always": {
			steps: steps{{Body: playbook.Body{Steps: steps{task("1")}, Rescue: steps{task("r")}, Always: steps{task("al")}}}, task("2")},
			fails: "1@a 1@b r@b", want: "1@a! 1@b! 1@c r@a r@b! al@a al@b al@c 2@a 2@c",
		},
		"any_errors_fatal at a role's entry": {
			play: playbook.Play{AnyErrorsFatal: true}, steps: steps{role(task("1"))}, fails: "enter:r@b", want: "enter:r@b!", says: "1 of 3 hosts failed",
		},
		"max_fail_percentage adds up": {
			play: playbook.Play{MaxFailPercentage: number(40)}, steps: steps{task("1"), role(task("2"))}, fails: "1@a enter:r@b",
			want: "1@a! 1@b 1@c enter:r@b!", says: "2 of 3 hosts failed",
		},
	} {
		t.Run(name, c.check)
	}
}

func TestHandlers(t *testing.T) {
	for name, c := range map[string]scenario{
		"in the order of their definitions, once": {
			play: playbook.Play{Handlers: steps{task("x"), task("y")}}, steps: steps{task("1", "y"),
				task("2", "x", "y")}, want: "1@a 2@a x@a y@a",
		},
		"again when a later one notifies": {
			play: playbook.Play{Handlers: steps{task("x"), task("y", "x")}}, steps: steps{task("1", "x", "y")}, want: "1@a x@a y@a x@a",
		},
		"not in a circle": {
			play: playbook.Play{Handlers: steps{task("x", "y"), task("y", "x")}}, steps: steps{task("1",
				"x")}, want: "1@a x@a y@a", says: "circle",
		},
		"at a flush": {
			play: playbook.Play{Handlers: steps{task("x")}}, steps: steps{task("1", "x"), {Kind: playbook.FlushStep},
				task("2")}, want: "1@a x@a 2@a",
		},
	} {
		c.leaveOut = "bc"
		t.Run(name, c.check)
	}
}

func TestARoleIsFinishedOnlyAfterEveryHostHasRunItWhole(t *testing.T) {
	handler := task("h")
	withHandler := role(task("1", "h"))
	handler.Role = withHandler.Role
	const all = "finish:r@a finish:r@b finish:r@c"
	for name, c := range map[string]scenario{
		"in place":             {steps: steps{role(task("1")), task("2")}, want: "1@a 1@b 1@c " + all + " 2@a 2@b 2@c"},
		"after the last batch": {play: playbook.Play{Serial: number(2)}, steps: steps{role(task("1"))}, want: "1@a 1@b 1@c " + all},
		"after its handlers": {play: playbook.Play{Handlers: steps{handler}}, steps: steps{withHandler},
			want: "1@a 1@b 1@c h@a h@b h@c " + all},
		"not under a limit": {steps: steps{role(task("1"))}, leaveOut: "a", want: "1@b 1@c", says: "leaves out a"},
		"not if a host never got there": {
			steps: steps{task("0"), role(task("1"))}, fails: "0@a", want: "0@a! 0@b 0@c 1@b 1@c", says: "a has failed",
		},
		"not if a rescue has passed it over": {
			play: playbook.Play{Serial: number(1)}, fails: "0@a",
			steps: steps{{Body: playbook.Body{Steps: steps{task("0"), role(task("1"))}, Rescue: steps{task("r")}}}},
			want:  "0@a! r@a 0@b 1@b 0@c 1@c", says: "a step failed",
		},
	} {
		t.Run(name, c.check)
	}
}

func TestAnIncludeRunsEachTargetOnTheHostsThatNameIt(t *testing.T) {
	for name, c := range map[string]scenario{
		"both": {want: "x@a x@c y@b 2@a 2@b 2@c"}, "one cannot be read": {fails: "y", want: "x@a x@c 2@a 2@c"},
	} {
		include := &step{Kind: playbook.IncludeStep, Task: &playbook.Task{}}
		include.Include = &playbook.Include{Load: func(_ context.Context, target string) (*playbook.Included, error) {
			if target == c.fails {
				return nil, errors.New("no such file")
			}
			loaded := &playbook.Included{Steps: steps{task(target)}}
			adopt(include, loaded.Steps)
			return loaded, loaded.Link(include).Err()
		}}
		c.steps = steps{include, task("2")}
		t.Run(name, c.check)
	}
}

func TestBatchSizes(t *testing.T) {
	for serial, want := range map[string][]int{`3`: {3}, `"25%"`: {2}, `"1%"`: {1}, `0`: {10}, `[1, "50%"]`: {1, 5}, `"many"`: nil,
		`-1`: nil} {
		given, _ := value.FromJSON(serial)
		sizes, err := batchSizes(given, 10)
		assert.Equal(t, want, sizes, serial)
		assert.Equal(t, want == nil, err != nil, serial)
	}
}

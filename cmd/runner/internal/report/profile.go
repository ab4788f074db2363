package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/concurrent/waits"
	"github.com/runner/runner/internal/run/event"
)

// slowestTasks is how many a profile lists.
const slowestTasks = 15

// Profiler adds up where the time of each task went. The zero value is ready.
type Profiler struct {
	// steps is in the order of their first ends.
	steps []*timedStep
	byKey map[stepKey]*timedStep
}

// stepKey has the name too, since the wait at the end of a role and the search for its orphans are of one step.
type stepKey struct {
	step int
	task string
}

// timedStep is a task on all its hosts. One in a looped include ends several times on each.
type timedStep struct {
	name   TimedTask
	byHost map[string]waits.Shares
}

// Profile says where the time of a run went.
type Profile struct {
	Slowest []TimedTask
	// Tasks is the sum over all tasks and hosts. Run goes by the clock, and includes Loading: reading and checking the playbook.
	Tasks, Run   waits.Shares
	Loading, CPU time.Duration
}

// TimedTask is a task on the host where it took longest.
type TimedTask struct {
	Play, Role, Task, Host string
	waits.Shares
}

// Event takes note of an event that has its shares.
func (p *Profiler) Event(e event.Event) {
	if e.Shares == nil {
		return
	}
	if p.byKey == nil {
		p.byKey = map[stepKey]*timedStep{}
	}
	key := stepKey{e.Step, e.Task}
	if p.byKey[key] == nil {
		p.byKey[key] = &timedStep{TimedTask{Play: e.Play, Role: e.Role, Task: e.Task}, map[string]waits.Shares{}}
		p.steps = append(p.steps, p.byKey[key])
	}
	byHost := p.byKey[key].byHost
	byHost[e.Host] = byHost[e.Host].Plus(*e.Shares)
}

// Profile fills in the tasks.
func (p *Profiler) Profile() (profile Profile) {
	for _, step := range p.steps {
		slowest := step.name
		for host, shares := range step.byHost {
			profile.Tasks = profile.Tasks.Plus(shares)
			if shares.Total() >= slowest.Total() {
				slowest.Host = host
				slowest.Shares = shares
			}
		}
		if slowest.Total() >= time.Millisecond {
			profile.Slowest = append(profile.Slowest, slowest)
		}
	}
	slices.SortStableFunc(profile.Slowest, func(a, b TimedTask) int { return cmp.Compare(b.Total(), a.Total()) })
	profile.Slowest = profile.Slowest[:min(len(profile.Slowest), slowestTasks)]
	return profile
}

// Profile shows one after the recap.
func (t *Text) Profile(p Profile) {
	t.live.mu.Lock()
	defer t.live.mu.Unlock()
	row := func(s waits.Shares, what string) {
		var cells strings.Builder
		for _, share := range []time.Duration{s.Total(), s.Host, s.Cluster, s.Network, s.Login, s.Pause, s.Own} {
			cell := "-"
			if share >= time.Millisecond {
				cell = fmt.Sprintf("%.3f", seconds(share))
			}
			fmt.Fprintf(&cells, " %7s", cell)
		}
		t.printf(" %s  %s\n", cells.String(), what)
	}
	t.printf("\n%s\n", t.paint(bold, "PROFILE"))
	t.printf("  %s\n", t.paint(faint, "seconds    host cluster network   login   pause  runner"))
	for _, task := range p.Slowest {
		row(task.Shares, title(event.Event{Role: task.Role, Task: task.Task})+" "+t.paint(faint, "["+oneLine(task.Host)+"]"))
	}
	row(p.Tasks, t.paint(bold, "All tasks, added up over the hosts"))
	row(p.Run, t.paint(bold, "The run, by the clock"))
	t.printf("  Loading and checking took %.3f s of the run. runner used %.3f s of CPU time.\n", seconds(p.Loading), seconds(p.CPU))
}

type sharesKeys struct {
	Seconds float64 `json:"seconds"`
	Host    float64 `json:"host_seconds"`
	Cluster float64 `json:"cluster_seconds"`
	Network float64 `json:"network_seconds"`
	Login   float64 `json:"login_seconds"`
	Pause   float64 `json:"pause_seconds"`
	Runner  float64 `json:"runner_seconds"`
}

func keysOf(s waits.Shares) sharesKeys {
	return sharesKeys{
		seconds(s.Total()), seconds(s.Host), seconds(s.Cluster), seconds(s.Network), seconds(s.Login), seconds(s.Pause), seconds(s.Own),
	}
}

type timedTaskKeys struct {
	Play string `json:"play"`
	Role string `json:"role"`
	Task string `json:"task"`
	Host string `json:"host"`
	sharesKeys
}

type profileLine struct {
	Event   string          `json:"event"`
	Slowest []timedTaskKeys `json:"slowest"`
	Tasks   sharesKeys      `json:"tasks"`
	Run     sharesKeys      `json:"run"`
	Loading float64         `json:"loading_seconds"`
	CPU     float64         `json:"cpu_seconds"`
}

// Profile writes one as a line.
func (j *JSON) Profile(p Profile) {
	line := profileLine{"profile", []timedTaskKeys{}, keysOf(p.Tasks), keysOf(p.Run), seconds(p.Loading), seconds(p.CPU)}
	for _, task := range p.Slowest {
		line.Slowest = append(line.Slowest, timedTaskKeys{task.Play, task.Role, task.Task, task.Host, keysOf(task.Shares)})
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.write(line)
}

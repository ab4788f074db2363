package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/concurrent/waits"
	"github.com/runner/runner/internal/run/event"
)

func TestAProfileRanksTasksByTheirSlowestHost(t *testing.T) {
	var p Profiler
	ended := func(step int, task, host string, shares waits.Shares) {
		p.Event(event.Event{Step: step, Task: task, Host: host, Shares: &shares})
	}
	ended(1, "Once", "a", waits.Shares{Host: 3 * time.Second})
	ended(1, "Once", "b", waits.Shares{Network: time.Second})
	ended(2, "Twice", "b", waits.Shares{Host: time.Second, Own: time.Second})
	ended(2, "Twice", "b", waits.Shares{Host: 2 * time.Second})
	ended(3, "Skipped", "a", waits.Shares{Own: time.Microsecond})
	var out strings.Builder
	(&Text{Out: &out}).Profile(p.Profile())
	assert.Contains(t, out.String(), `
  seconds    host cluster network   login   pause  runner
    4.000   3.000       -       -       -       -   1.000  Twice [b]
    3.000   3.000       -       -       -       -       -  Once [a]
    8.000   6.000       -   1.000       -       -   1.000  All tasks, added up over the hosts
`)
}

// crowd is a run of 100 seconds in which node500 is slow, and node7 fails in no time.
func crowd(hosts, tasks int) (*File, []string) {
	const half = 50 * time.Second
	f := &File{recap: &event.Recap{Duration: 2 * half}}
	var names []string
	for n := range hosts {
		names = append(names, fmt.Sprint("node", n))
	}
	for step := range tasks {
		for _, host := range names {
			f.events = append(f.events, event.Event{
				Step: step, Host: host, Status: event.OK, Start: time.Duration(step) * time.Millisecond, Duration: time.Millisecond,
			})
		}
	}
	f.events = append(f.events,
		event.Event{Step: tasks, Task: "Fail", Host: "node7", Status: event.Failed},
		event.Event{Step: tasks + 1, Task: "Slow", Host: "node500", Status: event.Changed, Start: half, Duration: half})
	return f, names
}

func TestTheTimelineOfManyHostsFitsOnAScreen(t *testing.T) {
	f, hosts := crowd(1000, 50)
	drawn := f.timelines(hosts)
	require.Len(t, drawn, 2)
	all, busiest := drawn[0], drawn[1]
	assert.InDelta(t, timelineHeight, all.Height, 0.01)
	assert.LessOrEqual(t, len(all.Labels), 40)
	require.Len(t, all.Shapes, 3, "the short tasks lie in one place")
	assert.Equal(t, "M500.0 320.00h500.0v0.64h-500.0z", all.Shapes[1].Path())
	assert.Equal(t, "Fail: failed, longest on node7 with 0.000 s", all.Shapes[2].Title())
	assert.Equal(t, "node500", busiest.Labels[0].Text)
	assert.Len(t, busiest.Labels, busiestHosts)
}

func TestTicksAreRound(t *testing.T) {
	for whole, want := range map[time.Duration]string{
		0: "0s", 7 * time.Millisecond: "7ms", 130 * time.Millisecond: "120ms", 42 * time.Second: "40s", 11 * time.Minute: "10m0s",
	} {
		marks := ticks(whole)
		assert.LessOrEqual(t, len(marks), 10)
		assert.Equal(t, want, marks[len(marks)-1].Text)
	}
}

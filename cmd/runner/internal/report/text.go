// Package report shows a run's events: as text, JSON Lines, an HTML page or JUnit XML. Nothing else prints.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/runner/runner/internal/run/event"
)

// Text writes for people. In a pipe it gives one line for each host and task, in a stable order.
// What a condition has skipped is only counted, unless Verbose is set.
type Text struct {
	Out, Err io.Writer
	// Width is that of the terminal, or 0 for a pipe.
	Width   int
	Color   bool
	Verbose bool
	// OutputOnly shows what commands printed instead of task names, for runner exec.
	OutputOnly bool
	// ForMolecule puts Ansible's heading above each change. Molecule needs it to name the tasks that are not idempotent.
	ForMolecule bool

	// current holds the results of the task under way, until all its hosts have one.
	current  []event.Event
	start    event.Event
	live     liveArea
	finished []summary
	// heading is that of the play under way, until there is something to show below it.
	heading string
	roles   roleSwitches
}

const (
	indent = "              "
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
	faint  = "2"
)

func (t *Text) paint(color, text string) string {
	if !t.Color || color == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func colorOf(status event.Status) string {
	return map[event.Status]string{
		event.OK: green, event.Changed: yellow, event.Skipped: faint, event.Failed: red, event.Unreachable: red, event.Ignored: cyan,
	}[status]
}

func (t *Text) printf(format string, args ...any) {
	t.clear()
	fmt.Fprintf(t.Out, format, args...)
}

func (t *Text) openPlay() {
	if t.heading != "" {
		t.printf("%s", t.heading)
		t.heading = ""
	}
}

// Event shows one event.
func (t *Text) Event(e event.Event) {
	t.live.mu.Lock()
	defer t.live.mu.Unlock()
	isInterim := slices.Contains([]event.Kind{event.Progress, event.Output, event.Timed}, e.Kind)
	if len(t.current) > 0 && !isInterim && e.Step != t.current[0].Step {
		t.flush()
	}
	switch e.Kind {
	case event.PlayStarted:
		t.startPlay(e)
	case event.TaskStarted:
		t.start = e
		t.startTask()
	case event.TaskEnded:
		t.roles.note(e)
		t.current = append(t.current, e)
		if e.Step == t.start.Step && len(t.current) >= t.start.Hosts {
			t.flush()
		} else {
			t.draw(false)
		}
	case event.Progress:
		t.progress(e)
	case event.Output:
		t.output(e)
	case event.Notice:
		t.openPlay()
		t.printf("  %s\n", t.paint(cyan, oneLine(e.Msg)))
	case event.Warning:
		t.clear()
		fmt.Fprintln(t.Err, Safe(e.Msg))
	case event.RunEnded:
		t.endRun()
		t.recap(e.Recap)
	}
}

func (t *Text) startPlay(e event.Event) {
	if !t.OutputOnly {
		t.heading = fmt.Sprintf("\n%s %s\n", t.paint(bold, "PLAY "+oneLine(e.Play)), t.paint(faint, "("+plural(e.Hosts, "host")+")"))
	}
	if t.Verbose {
		t.openPlay()
	}
}

// sameResult is the hosts whose task has ended alike. On a terminal they share a line.
type sameResult struct {
	first   event.Event
	details string
	hosts   []string
}

func (t *Text) flush() {
	events := t.current
	t.current = nil
	t.live.lines = nil
	slices.SortStableFunc(events, func(a, b event.Event) int { return naturally(a.Host, b.Host) })
	for _, group := range t.groupResults(events) {
		t.openPlay()
		t.printResult(group)
	}
	t.finished = append(t.finished, summarize(events))
}

func (t *Text) groupResults(events []event.Event) (groups []*sameResult) {
	byResult := map[string]*sameResult{}
	for _, e := range events {
		if e.Status == event.Skipped && !e.Unpredictable && !t.Verbose {
			continue
		}
		details := t.details(e)
		key := string(e.Status) + details
		if byResult[key] == nil || t.Width == 0 {
			byResult[key] = &sameResult{first: e, details: details}
			groups = append(groups, byResult[key])
		}
		byResult[key].hosts = append(byResult[key].hosts, e.Host)
	}
	return groups
}

func (t *Text) printResult(group *sameResult) {
	status := group.first.Status
	heading := title(group.first) + " "
	if t.OutputOnly {
		heading = ""
	}
	if t.ForMolecule && status == event.Changed {
		t.printf("TASK [%s]\n", title(group.first))
		heading = ""
	}
	hosts := t.hostList(group.hosts, len(heading))
	t.printf("  %s %s%s\n%s", t.paint(colorOf(status), fmt.Sprintf("%-11s", status)), heading, t.paint(faint, hosts), group.details)
	// A line that holds only a count must still say which hosts failed.
	if t.showsOnlyCount(group.hosts, len(heading)) && (status == event.Failed || status == event.Unreachable) {
		t.printf("%s\n", t.paint(faint, Wrap(Safe("on "+strings.Join(group.hosts, " ")), indent, t.Width)))
	}
}

func (t *Text) hostList(hosts []string, used int) string {
	if t.showsOnlyCount(hosts, used) {
		return "[" + plural(len(hosts), "host") + "]"
	}
	return "[" + oneLine(strings.Join(hosts, ", ")) + "]"
}

func (t *Text) showsOnlyCount(hosts []string, used int) bool {
	return len(hosts) > 1 && len(indent)+used+len("[]")+len(oneLine(strings.Join(hosts, ", "))) >= cmp.Or(t.Width, 100)
}

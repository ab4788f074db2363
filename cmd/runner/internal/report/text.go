// Package report shows a run's events: as text, JSON Lines, an HTML page or JUnit XML. Nothing else prints.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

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

	// current holds the results of the task under way, until all its hosts have one.
	current  []event.Event
	start    event.Event
	live     bool
	drawn    time.Time
	waiting  string
	said     map[string]time.Time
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

func (t *Text) clear() {
	if t.live {
		fmt.Fprint(t.Out, "\r\x1b[K")
		t.live = false
	}
}

// Event shows one event.
func (t *Text) Event(e event.Event) {
	if len(t.current) > 0 && e.Kind != event.Progress && e.Step != t.current[0].Step {
		t.flush()
	}
	switch e.Kind {
	case event.PlayStarted:
		if !t.OutputOnly {
			t.heading = fmt.Sprintf("\n%s %s\n", t.paint(bold, "PLAY "+oneLine(e.Play)), t.paint(faint, "("+plural(e.Hosts, "host")+")"))
		}
		if t.Verbose {
			t.openPlay()
		}
	case event.TaskStarted:
		t.start, t.waiting = e, ""
		t.draw(true)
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
	case event.Notice:
		t.openPlay()
		t.printf("  %s\n", t.paint(cyan, oneLine(e.Msg)))
	case event.Warning:
		t.clear()
		fmt.Fprintln(t.Err, Safe(e.Msg))
	case event.RunEnded:
		t.recap(e.Recap)
	}
}

// progress goes to standard error in a pipe, and seldom, so that standard output stays the same from run to run.
func (t *Text) progress(e event.Event) {
	if t.Width > 0 {
		t.waiting = e.Msg
		t.draw(true)
	} else if key := fmt.Sprint(e.Step, e.Host); time.Since(t.said[key]) > 15*time.Second {
		if t.said == nil {
			t.said = map[string]time.Time{}
		}
		t.said[key] = time.Now()
		fmt.Fprintf(t.Err, "  ...         [%s] %s\n", oneLine(e.Host), oneLine(e.Msg))
	}
}

func (t *Text) draw(now bool) {
	if t.Width == 0 || !now && time.Since(t.drawn) < 50*time.Millisecond {
		return
	}
	line := []rune(fmt.Sprintf("  %-11s %s", fmt.Sprintf("%d/%d", len(t.current), t.start.Hosts),
		cmp.Or(oneLine(t.waiting), title(t.start))))
	t.printf("%s", t.paint(faint, string(line[:min(len(line), t.Width-1)])))
	t.live, t.drawn = true, time.Now()
}

func (t *Text) flush() {
	events := t.current
	t.current = nil
	slices.SortStableFunc(events, func(a, b event.Event) int { return naturally(a.Host, b.Host) })
	type group struct {
		first   event.Event
		details string
		hosts   []string
	}
	var groups []*group
	byResult := map[string]*group{}
	for _, e := range events {
		if e.Status == event.Skipped && !e.Unpredictable && !t.Verbose {
			continue
		}
		t.openPlay()
		details := t.details(e)
		key := string(e.Status) + details
		if byResult[key] == nil || t.Width == 0 {
			byResult[key] = &group{first: e, details: details}
			groups = append(groups, byResult[key])
		}
		byResult[key].hosts = append(byResult[key].hosts, e.Host)
	}
	for _, g := range groups {
		status := g.first.Status
		heading := title(g.first) + " "
		if t.OutputOnly {
			heading = ""
		}
		t.printf("  %s %s%s\n%s", t.paint(colorOf(status), fmt.Sprintf("%-11s", status)), heading,
			t.paint(faint, t.hostList(g.hosts, len(heading))), g.details)
		// A line that holds only a count must still say which hosts failed.
		if (status == event.Failed || status == event.Unreachable) && len(g.hosts) > 1 &&
			!strings.Contains(t.hostList(g.hosts, len(heading)), g.hosts[len(g.hosts)-1]) {
			t.printf("%s\n", t.paint(faint, Wrap(Safe("on "+strings.Join(g.hosts, " ")), indent, t.Width)))
		}
	}
	t.finished = append(t.finished, summarize(events))
}

func (t *Text) hostList(hosts []string, used int) string {
	list := "[" + oneLine(strings.Join(hosts, ", ")) + "]"
	if len(hosts) > 1 && len(indent)+used+len(list) >= cmp.Or(t.Width, 100) {
		return "[" + plural(len(hosts), "host") + "]"
	}
	return list
}

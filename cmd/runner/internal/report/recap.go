package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/run/event"
)

// summary is what the recap keeps of one task.
type summary struct {
	title   string
	changed []string
	// failed maps a reason to its hosts.
	failed  map[string][]string
	longest time.Duration
}

func summarize(events []event.Event) summary {
	s := summary{title: title(events[0]), failed: map[string][]string{}}
	for _, e := range events {
		s.longest = max(s.longest, e.Duration)
		switch {
		case e.Status == event.Changed:
			s.changed = append(s.changed, e.Host)
		case e.Status == event.Unreachable || e.Status == event.Failed && !e.Rescued:
			reason := cmp.Or(e.Cause, e.Told())
			s.failed[reason] = append(s.failed[reason], e.Host)
		}
	}
	return s
}

func counts(c event.Counts) string {
	text := fmt.Sprintf("ok=%d changed=%d skipped=%d failed=%d unreachable=%d", c.OK, c.Changed, c.Skipped, c.Failed, c.Unreachable)
	if c.Ignored > 0 {
		text += fmt.Sprintf(" ignored=%d", c.Ignored)
	}
	if c.Rescued > 0 {
		text += fmt.Sprintf(" rescued=%d", c.Rescued)
	}
	return text
}

func (t *Text) recap(r *event.Recap) {
	t.clear()
	if t.OutputOnly {
		return
	}
	t.printf("\n%s\n", t.paint(bold, "RECAP"))
	t.recapTasks(r.Check)
	var order []event.Counts
	alike := map[event.Counts][]string{}
	for _, name := range slices.SortedFunc(maps.Keys(r.Hosts), naturally) {
		c := *r.Hosts[name]
		if t.Width == 0 {
			t.printf("  %s  %s\n", oneLine(name), counts(c))
			continue
		}
		if alike[c] == nil {
			order = append(order, c)
		}
		alike[c] = append(alike[c], name)
	}
	label := func(c event.Counts) string { return strings.Trim(t.hostList(alike[c], 40), "[]") }
	width := 0
	for _, c := range order {
		width = max(width, len(label(c)))
	}
	for _, c := range order {
		color := green
		if c.Failed+c.Unreachable > 0 {
			color = red
		} else if c.Changed > 0 {
			color = yellow
		}
		t.printf("  %s  %s\n", t.paint(color, fmt.Sprintf("%-*s", width, label(c))), counts(c))
	}
	t.recapSkipped(r)
	if r.Unpredictable > 0 {
		t.printf("  Cannot predict %s.\n", plural(r.Unpredictable, "task"))
	}
	if r.Orphans > 0 {
		t.printf("  %s\n", t.paint(yellow, "Found "+plural(r.Orphans, "orphan")+", which --prune would delete."))
	}
	switch {
	case r.Interrupted:
		t.printf("  %s\n", t.paint(red, "Interrupted."))
	case r.Check:
		t.printf("  This was a check: nothing was changed.\n")
	}
	if t.Width > 0 {
		t.printf("  %s\n", t.paint(faint, "Took "+r.Duration.Round(10*time.Millisecond).String()+"."))
	}
}

func (t *Text) recapTasks(check bool) {
	var changed, failed, slow []string
	for _, s := range t.finished {
		if len(s.changed) > 0 {
			changed = append(changed, s.title+" "+t.hostList(s.changed, len(s.title)))
		}
		for _, reason := range slices.Sorted(maps.Keys(s.failed)) {
			failed = append(failed, s.title+" "+t.hostList(s.failed[reason], len(s.title))+"\n      "+
				strings.Join(atMost(strings.Split(Safe(strings.TrimSpace(reason)), "\n")), "\n      "))
		}
	}
	slices.SortStableFunc(t.finished, func(a, b summary) int { return cmp.Compare(b.longest, a.longest) })
	for _, s := range t.finished[:min(3, len(t.finished))] {
		if t.Width > 0 && s.longest >= 100*time.Millisecond {
			slow = append(slow, fmt.Sprintf("%5.1fs %s", s.longest.Seconds(), s.title))
		}
	}
	section := func(color, heading string, lines []string) {
		if len(lines) > 0 {
			t.printf("  %s\n    %s\n", t.paint(color, heading), strings.Join(atMost(lines), "\n    "))
		}
	}
	if check {
		section(yellow, "Would change:", changed)
	} else {
		section(yellow, "Changed:", changed)
	}
	section(red, "Failed:", failed)
	section(faint, "Slowest:", slow)
}

func atMost(lines []string) []string {
	const most = 20
	if len(lines) > most {
		return append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return lines
}

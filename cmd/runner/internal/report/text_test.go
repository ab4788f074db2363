package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/run/event"
)

func textOf(verbose bool, events ...event.Event) string {
	var out strings.Builder
	text := &Text{Out: &out, Verbose: verbose}
	text.Event(event.Event{Kind: event.PlayStarted, Play: "Site", Hosts: 1})
	for i := range events {
		events[i].Step, events[i].Host = i+1, "h"
	}
	replay(text.Event, events...)
	return out.String()
}

func TestWhatIsSkippedIsFolded(t *testing.T) {
	off := func(role string) event.Event {
		return event.Event{Role: role, Task: role, Status: event.Skipped, SwitchedOff: true}
	}
	skipped := event.Event{Task: "Maybe", Status: event.Skipped}
	for name, c := range map[string]struct {
		events    []event.Event
		has, lack string
	}{
		"no role":      {[]event.Event{off("a"), off("b"), off("a/part")}, "  Switched off: a, b.\n  No role is switched on", "PLAY"},
		"no task":      {[]event.Event{skipped}, "Every task was skipped", "Maybe"},
		"one role":     {[]event.Event{off("a"), {Role: "b", Task: "Install", Status: event.OK}}, "(1 host)\n  ok          b : Install", "No role"},
		"on elsewhere": {[]event.Event{off("a"), {Role: "a", Task: "Install", Status: event.OK}}, "skipped=1", "Switched off"},
		"not foreseen": {[]event.Event{{Task: "Run", Status: event.Skipped, Unpredictable: true}}, "skipped     Run", "nothing was done"},
	} {
		assert.Contains(t, textOf(false, c.events...), c.has, name)
		assert.NotContains(t, textOf(false, c.events...), c.lack, name)
	}
	assert.Contains(t, textOf(true, skipped), "PLAY Site (1 host)\n  skipped     Maybe [h]\n")
}

func TestTheRecapHasEveryCause(t *testing.T) {
	text := textOf(false, event.Event{Task: "Apply", Status: event.Failed, Msg: "created a\nb is Helm's\nc is Helm's", Cause: "b is Helm's\nc is Helm's"})
	assert.Contains(t, text, "  Failed:\n    Apply [h]\n      b is Helm's\n      c is Helm's\n")
}

func TestAPredictionSaysWould(t *testing.T) {
	for msg, want := range map[string]string{
		"created Secret a/b\ndeleted Job a/ran it": "would create Secret a/b\nwould delete Job a/ran it",
		"web: installed the release a/web":         "web: would install the release a/web",
		"/etc/hosts: 2 line(s) removed":            "/etc/hosts: 2 line(s) would be removed",
		"orphaned Secret a/created ":               "orphaned Secret a/created ",
	} {
		assert.Equal(t, want, event.Event{Msg: msg, Changed: true, CheckMode: true}.Told())
		assert.Equal(t, msg, event.Event{Msg: msg, Changed: true}.Told())
	}
}

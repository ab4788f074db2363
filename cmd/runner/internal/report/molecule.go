package report

import (
	"fmt"

	"github.com/runner/runner/internal/run/event"
)

// ForMolecule is Text.Event, and after the recap lists the changes as Ansible prints them.
// From those lines, Molecule names the tasks that are not idempotent.
func ForMolecule(t *Text) func(event.Event) {
	var changes string
	return func(e event.Event) {
		t.Event(e)
		if e.Kind == event.TaskEnded && e.Status == event.Changed {
			changes += fmt.Sprintf("TASK [%s]\nchanged: [%s]\n", title(e), oneLine(e.Host))
		}
		if e.Kind == event.RunEnded {
			fmt.Fprint(t.Out, changes)
		}
	}
}

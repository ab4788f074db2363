package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/run/event"
)

// roleSwitches follows which roles have run. A part of a role, such as kubeadm/create/join, counts as the role.
type roleSwitches struct {
	skipped []string
	ran     map[string]bool
}

func (r *roleSwitches) note(e event.Event) {
	name, _, _ := strings.Cut(e.Role, "/")
	switch {
	case e.SwitchedOff && !slices.Contains(r.skipped, name):
		r.skipped = append(r.skipped, name)
	case e.SwitchedOff || name == "":
	case r.ran == nil:
		r.ran = map[string]bool{name: true}
	default:
		r.ran[name] = true
	}
}

// off lists the roles that were skipped on every host.
func (r *roleSwitches) off() []string {
	return slices.DeleteFunc(slices.Clone(r.skipped), func(name string) bool { return r.ran[name] })
}

// recapSkipped says what is worth knowing of the steps that got no line.
func (t *Text) recapSkipped(r *event.Recap) {
	say := func(color, text string) {
		t.printf("%s\n", t.paint(color, Wrap(Safe(text), "  ", cmp.Or(t.Width, 1000))))
	}
	off := t.roles.off()
	if len(off) > 0 {
		say(faint, "Switched off: "+strings.Join(off, ", ")+".")
	}
	switch nothingRan := r.Skipped > 0 && r.Counts == (event.Counts{Skipped: r.Skipped}); {
	case nothingRan && len(off) > 0 && len(t.roles.ran) == 0:
		say(yellow, "No role is switched on, so nothing was done. Set a role's switch to true in the inventory: runner doc ROLE names it.")
	case nothingRan:
		say(yellow, "Every task was skipped, so nothing was done. To see them, add -v.")
	}
}

package walk

import (
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/source"
)

// dependency is an entry of a role's dependencies, by whichever path a play comes to it.
type dependency struct {
	play  *playbook.Play
	where source.Position
	role  string
}

// TakesRepeat keeps the walk from following every path to a role whose conditions it cannot tell, since the paths multiply.
// A call that is passed over may set variables that the earlier ones did not.
func (w *Walker) TakesRepeat(scheduled schedule.Job) bool {
	const most = 3
	s, notes := scheduled.Step, w.notesOf(scheduled.Host)
	if notes.repeats == nil {
		notes.repeats = map[dependency]int{}
	}
	entry := dependency{s.Play, s.Where, s.Name}
	notes.repeats[entry]++
	if notes.repeats[entry] > most {
		notes.open = true
		return false
	}
	return true
}

package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/runner/runner/internal/run/event"
)

// The timeline is a drawing with a lane for each host. All bars of one task and status are one shape, and what is too short
// to be seen is left out, so the page stays small and needs no script however many hosts there are.
const (
	// timelineWidth is the length of the run in the drawing, and narrowestBar the least that a bar gets of it.
	timelineWidth = 1000.0
	narrowestBar  = 0.8
	// A lane is laneHeight high, unless that would make all of them higher than timelineHeight.
	laneHeight     = 16.0
	timelineHeight = 640.0
	// busiestHosts is how many are drawn again at full height, if the lanes are too low for names.
	busiestHosts = 15
)

type timeline struct {
	Heading       string
	Height        float64
	Labels, Ticks []timelineLabel
	Shapes        []*timelineShape
}

// Bottom leaves room for the ticks above the lanes, and for the last name.
func (t timeline) Bottom() float64 { return t.Height + 2*laneHeight }

// timelineLabel is at a height for a host, and at a width for a tick.
type timelineLabel struct {
	At   float64
	Text string
}

type timelineShape struct {
	Status event.Status
	// IsOdd sets a task apart from its neighbours.
	IsOdd   bool
	path    []byte
	longest event.Event
}

// Path is in SVG's language.
func (s *timelineShape) Path() string { return string(s.path) }

// Title is shown under the pointer.
func (s *timelineShape) Title() string {
	return fmt.Sprintf("%s: %s, longest on %s with %.3f s", title(s.longest), s.Status, s.longest.Host, seconds(s.longest.Duration))
}

func (f *File) timelines(hosts []string) []timeline {
	all := f.timeline("Timeline of hosts", hosts)
	if float64(len(hosts))*laneHeight <= timelineHeight {
		return []timeline{all}
	}
	busy := map[string]time.Duration{}
	for _, e := range f.events {
		busy[e.Host] += e.Duration
	}
	busiest := slices.SortedStableFunc(slices.Values(hosts), func(a, b string) int { return cmp.Compare(busy[b], busy[a]) })
	return []timeline{all, f.timeline("The hosts whose tasks took longest", busiest[:busiestHosts])}
}

func (f *File) timeline(heading string, hosts []string) timeline {
	height := min(laneHeight, timelineHeight/float64(max(len(hosts), 1)))
	t := timeline{Heading: heading, Height: height * float64(len(hosts)), Ticks: ticks(f.recap.Duration)}
	tops := map[string]float64{}
	for i, host := range hosts {
		tops[host] = float64(i) * height
		if len(t.Labels) == 0 || tops[host] >= t.Labels[len(t.Labels)-1].At+laneHeight {
			t.Labels = append(t.Labels, timelineLabel{tops[host], host})
		}
	}
	t.Shapes = f.shapes(tops, height)
	return t
}

// shapes draws the tasks of the hosts that tops has. Failures come last, and so lie on top.
func (f *File) shapes(tops map[string]float64, height float64) (shapes []*timelineShape) {
	type key struct {
		step   int
		status event.Status
	}
	byKey, reached := map[key]*timelineShape{}, map[string]float64{}
	for _, e := range f.events {
		top, hasLane := tops[e.Host]
		left, width := place(e.Start, f.recap.Duration), place(e.Duration, f.recap.Duration)
		isHidden := width < narrowestBar && left+width <= reached[e.Host]
		if !hasLane || isHidden && !e.Status.IsFailure() {
			continue
		}
		width = max(width, narrowestBar)
		reached[e.Host] = left + width
		shape := byKey[key{e.Step, e.Status}]
		if shape == nil {
			shape = &timelineShape{Status: e.Status, IsOdd: len(shapes)%2 == 1, longest: e}
			byKey[key{e.Step, e.Status}] = shape
			shapes = append(shapes, shape)
		}
		if e.Duration > shape.longest.Duration {
			shape.longest = e
		}
		shape.path = fmt.Appendf(shape.path, "M%.1f %.2fh%.1fv%.2fh-%.1[3]fz", left, top, width, max(height-2, min(height, 2)))
	}
	isOther := func(s *timelineShape) bool { return !s.Status.IsFailure() }
	failures := slices.DeleteFunc(slices.Clone(shapes), isOther)
	return append(slices.DeleteFunc(shapes, func(s *timelineShape) bool { return !isOther(s) }), failures...)
}

func place(at, whole time.Duration) float64 {
	return timelineWidth * float64(at) / float64(max(whole, 1))
}

// ticks marks round times, at most ten.
func ticks(whole time.Duration) (marks []timelineLabel) {
	gap := tickGap(whole)
	for at := time.Duration(0); at <= whole; at += gap {
		marks = append(marks, timelineLabel{place(at, whole), at.String()})
	}
	return marks
}

func tickGap(whole time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Millisecond, 100 * time.Millisecond, time.Second, time.Minute} {
		for _, count := range []time.Duration{1, 2, 5, 10, 20} {
			if whole/(count*unit) < 10 {
				return count * unit
			}
		}
	}
	return (whole/10 + time.Hour).Truncate(time.Hour)
}

package transport

import (
	"slices"
	"strings"
)

// isSlowAndLockFree is true of the queries whose program is slow to start, and takes no lock that another query may need.
func isSlowAndLockFree(probe Probe) bool {
	program, _, _ := strings.Cut(probe.Subject, "\x00")
	return probe.Kind == QueryProbe && slices.Contains([]string{"systemctl", "apt-cache"}, program)
}

// askSideBySide is ask, with each slow query in a stage of a pipeline, so that a host with several cores works on them at once.
// A stage passes on what the one before it has printed only when it has finished itself, so the last stage's frames come first.
func (r *request) askSideBySide(probes []Probe, found map[Probe]Finding) {
	const mostStages = 4
	var slow, others []Probe
	for _, probe := range probes {
		if !isSlowAndLockFree(probe) {
			others = append(others, probe)
		} else if !slices.Contains(slow, probe) {
			slow = append(slow, probe)
		}
	}
	stages := [][]Probe{others}
	for i, probe := range slow {
		stage := 1 + i%(mostStages-1)
		if stage == len(stages) {
			stages = append(stages, nil)
		}
		stages[stage] = append(stages[stage], probe)
	}
	stages = slices.DeleteFunc(stages, func(stage []Probe) bool { return stage == nil })
	if len(stages) < 2 {
		r.ask(probes, found)
		return
	}
	r.askInStages(stages, found)
}

func (r *request) askInStages(stages [][]Probe, found map[Probe]Finding) {
	var readers []func(*replies) error
	for i, probes := range stages {
		if i > 0 {
			r.body.code(" | { ")
		}
		stage := request{body: r.body.code("{\n")}
		stage.ask(probes, found)
		r.body.code("} </dev/null")
		if i > 0 {
			r.body.code("; cat; }")
		}
		readers = append(stage.readers, readers...)
	}
	r.body.code("\n")
	r.readers = append(r.readers, readers...)
}

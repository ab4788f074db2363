package yamlplaybook

import "github.com/runner/runner/internal/playbook"

// foreseen is an include, and a way to list the targets that it may have.
type foreseen struct {
	step    *playbook.Step
	targets func() []string
}

func (l *Loader) foresee(s *playbook.Step, targets func() []string) {
	if !l.surveyed {
		l.foreseen = append(l.foreseen, foreseen{s, targets})
	}
}

// Survey reads the candidates of all includes, once the plays are linked. A mistake in one counts only if a host comes to it.
// It stops well short of the limits, since the run may need few of them.
func (l *Loader) Survey() {
	for i := 0; i < len(l.foreseen) && l.steps < maxSteps/2; i++ {
		s := l.foreseen[i].step
		for _, target := range l.foreseen[i].targets() {
			known := len(l.foreseen)
			included, err := s.Include.Load(target)
			if err == nil {
				s.Include.Candidates = append(s.Include.Candidates, included)
			}
			if err != nil || included.Recursive {
				l.foreseen = l.foreseen[:known]
			}
		}
	}
	l.foreseen, l.surveyed = nil, true
}

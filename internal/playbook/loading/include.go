package loading

import (
	"bytes"
	"context"
	"sync"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Reader is a front end's part in reading the targets of an include.
type Reader struct {
	// Find gives the file of a target, which is then read again whenever it has changed. Without Find, a target is read once.
	Find func(target string) (file string, err error)
	// Read fills in the steps of into.Target, and adds its mistakes to the State. file is what Find gave.
	Read func(file string, into *playbook.Included)
}

// Include makes a step an include.
func (s *State) Include(step *playbook.Step, target value.Expression, reader Reader) {
	i := &include{state: s, step: step, reader: reader}
	step.Include = &playbook.Include{Target: target, Load: i.load, Loaded: i.loaded}
}

type include struct {
	state  *State
	step   *playbook.Step
	reader Reader
	// versions holds the last version of each target.
	versions sync.Map
}

// version is a target as it was read from one text.
type version struct {
	file     string
	text     []byte
	included *playbook.Included
}

func (i *include) last(target string) version {
	found, _ := i.versions.Load(target)
	last, _ := found.(version)
	return last
}

func (i *include) loaded(target string) *playbook.Included { return i.last(target).included }

func (i *include) find(target string) (found version, err error) {
	if i.reader.Find == nil {
		return version{}, nil
	}
	found.file, err = i.reader.Find(target)
	if err != nil {
		return version{}, err
	}
	found.text, err = i.state.files.Text(found.file)
	return found, err
}

func (i *include) load(ctx context.Context, target string) (*playbook.Included, error) {
	current, err := i.find(target)
	if err != nil {
		return nil, source.At(i.step.ModuleWhere, err)
	}
	s := i.state
	s.mu.Lock()
	defer s.mu.Unlock()
	last := i.last(target)
	if last.included != nil && last.file == current.file && bytes.Equal(last.text, current.text) {
		return last.included, nil
	}
	s.ctx = ctx
	current.included, err = i.read(target, current.file)
	if err != nil {
		return nil, err
	}
	if s.isLoaded {
		s.Book.ReadLater = append(s.Book.ReadLater, current.included)
	}
	i.versions.Store(target, current)
	return current.included, nil
}

// read keeps the mistakes of one target apart from those of the playbook.
func (i *include) read(target, file string) (*playbook.Included, error) {
	if depth(i.step) > maxIncludes {
		return nil, source.Errorf(i.step.ModuleWhere, cycleSummary, "The limit is %d includes.", maxIncludes)
	}
	s, included := i.state, &playbook.Included{Target: target}
	outer := s.Problems
	s.Problems = nil
	defer func() { s.Problems = outer }()

	i.reader.Read(file, included)
	if problem := s.whyStopped(i.step.Where.File); problem != nil {
		return nil, problem
	}
	s.Add(included.Link(i.step)...)
	if s.Problems.Err() != nil {
		return nil, s.Problems.Unique()
	}
	included.Warnings = s.Problems
	return included, nil
}

// depth counts a step and the includes around it.
func depth(step *playbook.Step) (includes int) {
	for ; step != nil; step = step.Parent {
		if step.Kind == playbook.IncludeStep {
			includes++
		}
	}
	return includes
}

// foreseen is an include, and a way to list the targets that it may have.
type foreseen struct {
	step    *playbook.Step
	targets func() []string
	// isRequired makes a mistake in a target one of the playbook.
	isRequired bool
}

// Foresee has the possible targets of an include read before the run. A mistake in one counts only if a host reaches it.
func (s *State) Foresee(step *playbook.Step, targets func() []string) {
	if !s.isLoaded {
		s.foreseen = append(s.foreseen, foreseen{step: step, targets: targets})
	}
}

// Require has the target of an include read before the run. A mistake in it counts whether or not a host reaches it.
func (s *State) Require(step *playbook.Step, target string) {
	if !s.isLoaded {
		s.foreseen = append(s.foreseen, foreseen{step, func() []string { return []string{target} }, true})
	}
}

// readForeseen reads the candidates of all includes. Unless they are required it stops well short of the limits,
// since the run may need few of them.
func (s *State) readForeseen() {
	for i := 0; i < len(s.foreseen) && !s.Stopped(); i++ {
		include := s.foreseen[i]
		if !include.isRequired && s.Steps >= s.maxSteps()/2 {
			continue
		}
		for _, target := range include.targets() {
			s.readCandidate(include, target)
		}
	}
	s.foreseen, s.isLoaded = nil, true
}

func (s *State) readCandidate(include foreseen, target string) {
	known := len(s.foreseen)
	step := include.step
	included, err := step.Include.Load(s.ctx, target)
	if err == nil {
		step.Include.Candidates = append(step.Include.Candidates, included)
	}
	if include.isRequired {
		s.Refuse(step.Where, err)
		return
	}
	if err != nil || included.Recursive {
		// The includes inside it are left to the run.
		s.foreseen = s.foreseen[:known]
	}
}

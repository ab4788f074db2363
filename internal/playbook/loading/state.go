// Package loading is what the front ends share while they read one playbook: its mistakes, its limits and its includes.
package loading

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

const (
	maxHCLSteps = 100_000
	// The site.yml of DebOps has about 130,000.
	maxYAMLSteps  = 300_000
	maxHCLValues  = value.MaxValues
	maxYAMLValues = 20 * value.MaxValues
	// MaxFileChain bounds the files that import each other, and maxIncludes the includes that are inside each other.
	MaxFileChain = 50
	maxIncludes  = 500
)

// State is the reading of one playbook. Its zero value serves to read files that belong to none.
type State struct {
	Book     *playbook.Playbook
	Problems source.Problems
	// These count what has been read so far, with a file counted each time that it is used.
	Steps, HCLValues, YAMLValues int

	files *source.Files
	// ctx is that of the Load in progress: the playbook's, or later an include's.
	ctx context.Context
	// mu is held while an include is read.
	mu sync.Mutex
	// foreseen holds the includes whose targets are yet to be read ahead of the run.
	foreseen []foreseen
	isLoaded bool
}

// Load has read add the plays of the file name to Book, and completes them. It returns all mistakes at once.
// If there is no play, a warning shows the example.
func (s *State) Load(ctx context.Context, files *source.Files, name, example string, read func()) (*playbook.Playbook, source.Problems) {
	s.ctx, s.files, s.Book = ctx, files, playbook.New(source.Dir(name))
	read()
	if problem := s.whyStopped(name); problem != nil {
		return s.Book, problem
	}
	for _, play := range s.Book.Plays {
		s.Add(play.Link()...)
	}
	s.readForeseen()
	if len(s.Book.Plays) == 0 && s.Problems.Err() == nil {
		s.Add(source.Warnf(source.Line(name, 0), "The playbook has no play", "%s", example))
	}
	s.Refuse(source.Position{}, ctx.Err())
	return s.Book, s.Problems.Unique()
}

// Context is for what is evaluated while reading.
func (s *State) Context() context.Context {
	if s.ctx == nil {
		return context.Background()
	}
	return s.ctx
}

// Add records mistakes and warnings.
func (s *State) Add(problems ...*source.Problem) { s.Problems = append(s.Problems, problems...) }

// Refuse records err, if there is one, and reports whether there is.
func (s *State) Refuse(where source.Position, err error) bool {
	s.Add(source.At(where, err)...)
	return err != nil
}

// Stopped reports whether reading has to end, as it is past a limit or has been interrupted.
func (s *State) Stopped() bool { return s.isTooLarge() || s.Context().Err() != nil }

func (s *State) isTooLarge() bool {
	return s.Steps > s.maxSteps() || s.HCLValues > maxHCLValues || s.YAMLValues > maxYAMLValues
}

func (s *State) whyStopped(file string) source.Problems {
	if !s.isTooLarge() {
		return source.At(source.Position{}, s.Context().Err())
	}
	maxValues := maxHCLValues
	if s.isMostlyYAML() {
		maxValues = maxYAMLValues
	}
	return source.Problems{source.Errorf(source.Line(file, 1), "The playbook is too large",
		"The limit is %d steps and %d values, with imports and roles in place.", s.maxSteps(), maxValues)}
}

func (s *State) isMostlyYAML() bool { return s.YAMLValues > s.HCLValues }

func (s *State) maxSteps() int {
	if s.isMostlyYAML() {
		return maxYAMLSteps
	}
	return maxHCLSteps
}

const cycleSummary = "Files include each other in a cycle, or too deeply"

// IsCycle reports, as a mistake, that a file is already being read further up the chain.
func (s *State) IsCycle(chain []string, name string, from source.Position) bool {
	at := slices.Index(chain, name)
	if at < 0 && len(chain) <= MaxFileChain {
		return false
	}
	cycle := append(slices.Clone(chain[max(at, 0):]), name)
	s.Add(source.Errorf(from, cycleSummary, "%s", strings.Join(cycle, " -> ")))
	return true
}

package walk

import (
	"cmp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

const (
	// minParallelHosts is how many hosts make a task worth all cores.
	minParallelHosts = 64
	// factForks is how many hosts are asked for their facts at once.
	factForks = 100
)

// InOrder says whether hosts must take a step one after the other. Many hosts take a task side by side, unless their order would show.
func (w *Walker) InOrder(s *playbook.Step, hosts int) bool {
	w.sortFoundInParallel()
	if hosts < minParallelHosts || orderShows(s) {
		return true
	}
	w.unsorted = new(len(w.problems))
	return false
}

func orderShows(s *playbook.Step) bool {
	if s.Kind != playbook.TaskStep || s.IsHandler() || s.Module == nil {
		return true
	}
	changesMoreThanVariables := s.Module.Offline && !s.Module.SetsVariables
	return changesMoreThanVariables || s.Module.Keeper != nil || s.DelegateFacts != nil
}

// sortFoundInParallel gives the same order on every run.
func (f *findings) sortFoundInParallel() {
	if f.unsorted != nil {
		slices.SortFunc(f.problems[*f.unsorted:], func(a, b *source.Problem) int {
			return cmp.Or(cmp.Compare(a.Where.File, b.Where.File), cmp.Compare(a.Where.Line, b.Where.Line), cmp.Compare(a.Error(), b.Error()))
		})
	}
	f.unsorted = nil
}

// nameSet is read far more often than it grows.
type nameSet struct{ names sync.Map }

func (s *nameSet) add(name string) {
	if _, known := s.names.Load(name); !known {
		s.names.Store(name, true)
	}
}

// NamesRead returns the variables that have been looked up so far.
func (w *Walker) NamesRead() map[string]bool {
	names := map[string]bool{}
	for name := range w.read.names.Range {
		names[name.(string)] = true
	}
	return names
}

// realFacts asks all hosts of a batch at once, when the first is needed.
func (w *Walker) realFacts(job schedule.Job) value.Value {
	_, _ = w.askedForFacts.Get(job.Batch, func() (struct{}, error) {
		var asking errgroup.Group
		asking.SetLimit(factForks)
		for _, name := range job.Batch.BatchHosts().Texts() {
			asking.Go(func() error {
				w.Facts(schedule.Job{Step: job.Step, Host: w.tasks.Vars.Host(name), Batch: job.Batch})
				return nil
			})
		}
		return struct{}{}, asking.Wait()
	})
	return w.Facts(job)
}

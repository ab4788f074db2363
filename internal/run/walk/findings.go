package walk

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// findings sorts the errors of the walk into mistakes and what only a run can tell.
type findings struct {
	// mu guards all that a task adds to the walker, while hosts take it side by side.
	mu       sync.Mutex
	problems source.Problems
	// unsorted, if set, is where those start that were found side by side.
	unsorted *int
	// unmatched holds the patterns that match no host; anyHosts says that some play has one.
	unmatched source.Problems
	anyHosts  bool

	// madeHere holds the arguments of tasks that may make files on the control machine.
	madeHere []module.Args
	// isDefined reports whether anything, anywhere, gives a name a value.
	isDefined func(name string) bool
}

func definedNames(book *playbook.Playbook, hosts *inventory.Inventory) func(string) bool {
	names := sync.OnceValue(func() map[string]bool {
		names := maps.Clone(book.Defined)
		names["ansible_failed_task"], names["ansible_failed_result"] = true, true
		hosts.EachLayer(func(layer value.Vars) {
			for name := range layer {
				names[name] = true
			}
		})
		return names
	})
	return func(name string) bool { return names()[name] || book.Defined[name] }
}

// add notes the mistakes in err. uncertain says that the real run may not come to where it was met.
func (f *findings) add(where source.Position, err error, uncertain bool) {
	const most = 1000
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil || len(f.problems) > most {
		return
	}
	for _, p := range source.At(where, err) {
		// A run that may never need what a server has must also work where that server is out of reach.
		if uncertain && errors.As(p, new(*url.Error)) {
			warning := *p
			warning.Warning = true
			p = &warning
		}
		f.addOnce(p, uncertain || isGuessed(err))
	}
}

// addOnce lets an error take the place of the same problem as a warning.
func (f *findings) addOnce(p *source.Problem, uncertain bool) {
	repeat := slices.IndexFunc(f.problems, func(known *source.Problem) bool {
		return known.Where == p.Where && known.Summary == p.Summary && known.Detail == p.Detail
	})
	isNews := repeat < 0 || f.problems[repeat].Warning && !p.Warning
	if !isNews || !f.isMistake(p, uncertain) {
		return
	}
	if repeat < 0 {
		f.problems = append(f.problems, p)
	} else {
		f.problems[repeat] = p
	}
}

// isGuessed reports whether all of an error lies in a part that the real run may never reach.
func isGuessed(err error) bool {
	_, guessed := err.(value.Uncertain) //nolint:errorlint // Only the outermost error speaks for all inside it.
	return guessed
}

func (f *findings) isMistake(p *source.Problem, uncertain bool) bool {
	var undefined *value.Undefined
	var notFound *source.NotFound
	switch {
	case errors.Is(p, value.ErrUnknown):
		return false
	case errors.As(p, &notFound):
		return !slices.ContainsFunc(f.madeHere, func(args module.Args) bool {
			return strings.Contains(value.Object(args).JSON(), notFound.Base)
		})
	case errors.As(p, &undefined) && (uncertain || errors.As(p, new(value.Uncertain))):
		// Where the run may not come, a name counts as a typo only if nothing at all defines it.
		return undefined.Variable != "" && !f.isDefined(undefined.Variable)
	}
	return true
}

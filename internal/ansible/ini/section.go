package ini

import (
	"errors"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Section is some entries, in their order.
type Section struct {
	Entries []Entry
	index   map[string]int
	options Options
}

func newSection(options Options) *Section { return &Section{index: map[string]int{}, options: options} }

func (s *Section) key(written string) string {
	if s.options.CaseSensitive {
		return written
	}
	return strings.ToLower(written)
}

// put adds or replaces an entry. The result is good until the next put.
func (s *Section) put(entry Entry) *Entry {
	entry.Key = s.key(entry.Key)
	at, known := s.index[entry.Key]
	if !known {
		at = len(s.Entries)
		s.index[entry.Key] = at
		s.Entries = append(s.Entries, Entry{})
	}
	s.Entries[at] = entry
	return &s.Entries[at]
}

// Get finds an entry.
func (s *Section) Get(key string) (Entry, bool) {
	at, found := s.index[s.key(key)]
	if !found {
		return Entry{}, false
	}
	return s.Entries[at], true
}

// errInterpolation says that a % in a value stands for nothing.
var errInterpolation = errors.New("a % must be written as %%, or name a setting, as in %(name)s")

// Interpolate fills in the %(name)s and %% of a value.
func (s *Section) Interpolate(text string) (string, error) {
	i := &interpolation{section: s}
	err := i.write(text, 0)
	return i.out.String(), err
}

type interpolation struct {
	section *Section
	out     strings.Builder
	// references counts the names that have been filled in, which may multiply at each level.
	references int
}

func (i *interpolation) write(text string, depth int) error {
	for {
		plain, rest, found := strings.Cut(text, "%")
		i.out.WriteString(plain)
		if !found {
			return nil
		}
		if after, isPercent := strings.CutPrefix(rest, "%"); isPercent {
			i.out.WriteByte('%')
			text = after
			continue
		}
		reference, after, closed := strings.Cut(rest, ")s")
		name, opened := strings.CutPrefix(reference, "(")
		if !opened || !closed {
			return errInterpolation
		}
		if err := i.writeEntry(name, depth+1); err != nil {
			return err
		}
		text = after
	}
}

func (i *interpolation) writeEntry(name string, depth int) error {
	const maxDepth, maxReferences = 10, 100_000
	entry, known := i.section.Get(name)
	if !known {
		return errInterpolation
	}
	i.references++
	if depth > maxDepth || i.references > maxReferences || i.out.Len() > source.MaxSize {
		return errors.New("settings name each other in a circle, or too often")
	}
	return i.write(entry.Value, depth)
}

package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/engine"
	"github.com/runner/runner/internal/source"
)

// File collects a run, and writes it as an HTML page or JUnit XML.
type File struct {
	name   string
	write  func(*File, io.Writer) error
	events []engine.Event
	recap  *engine.Recap
}

// NewFile chooses the format by the name, and makes sure now that the file can be written later.
func NewFile(name string) (*File, error) {
	write := map[string]func(*File, io.Writer) error{".html": (*File).html, ".xml": (*File).junit}[strings.ToLower(filepath.Ext(name))]
	if write == nil {
		return nil, fmt.Errorf("unknown kind of report %q. Name it *.html, or *.xml for JUnit", name)
	}
	probe, err := os.CreateTemp(filepath.Dir(name), ".runner-*")
	if err != nil {
		return nil, fmt.Errorf("cannot write the report %s: %w", name, errors.Unwrap(err))
	}
	return &File{name: name, write: write}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Event keeps what the report needs.
func (f *File) Event(e engine.Event) {
	if e.Kind == engine.RecapEvent {
		f.recap = e.Recap
	} else if e.Kind == engine.TaskEvent {
		if e.Status == engine.Failed || e.Status == engine.Ignored {
			e.Msg = strings.TrimSpace(e.Msg + "\n" + tail(output(e.Result)))
		}
		e.Msg = Safe(e.Msg)
		e.Diff = Safe(e.Diff)
		e.Result = cty.NilVal
		f.events = append(f.events, e)
	}
}

// Save writes the file, whole or not at all.
func (f *File) Save() error {
	return source.WriteFile(f.name, 0o644, func(w io.Writer) error { return f.write(f, w) })
}

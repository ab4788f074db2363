package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// File collects a run, and writes it as an HTML page, JUnit XML or Markdown.
type File struct {
	name   string
	write  func(*File, io.Writer) error
	events []event.Event
	recap  *event.Recap
}

// NewFile chooses the format by the name, and makes sure now that the file can be written later.
func NewFile(name string) (*File, error) {
	write := map[string]func(*File, io.Writer) error{
		".html": (*File).html, ".xml": (*File).junit, ".md": (*File).markdown,
	}[strings.ToLower(filepath.Ext(name))]
	if write == nil {
		return nil, fmt.Errorf("unknown kind of report %q. Name it *.html, *.md, or *.xml for JUnit", name)
	}
	return &File{name: name, write: write}, source.CheckWritable(name)
}

// NeedsDiffs reports whether the report has diffs even without --diff.
func (f *File) NeedsDiffs() bool { return strings.EqualFold(filepath.Ext(f.name), ".md") }

// Event keeps what the report needs.
func (f *File) Event(e event.Event) {
	if e.Kind == event.RunEnded {
		f.recap = e.Recap
	} else if e.Kind == event.TaskEnded {
		e.Msg = e.Told()
		if e.Status == event.Failed || e.Status == event.Ignored {
			e.Msg = strings.TrimSpace(e.Msg + "\n" + tail(e.Output))
		}
		e.Msg = Safe(e.Msg)
		e.Diff = Safe(e.Diff)
		e.Result = value.Null()
		f.events = append(f.events, e)
	}
}

// Save writes the file, whole or not at all.
func (f *File) Save() error {
	return source.WriteFile(f.name, 0o644, func(w io.Writer) error { return f.write(f, w) })
}

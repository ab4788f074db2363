package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/inspect"
)

// Hosts writes --list-hosts.
func Hosts(w io.Writer, plays []inspect.Play) {
	for _, play := range plays {
		fmt.Fprintf(w, "PLAY %s (%s)\n", oneLine(play.Name), plural(len(play.Hosts), "host"))
		for _, name := range play.Hosts {
			fmt.Fprintf(w, "  %s\n", oneLine(name))
		}
	}
}

// Tasks writes --list-tasks.
func Tasks(w io.Writer, tasks []inspect.Task) {
	for i, task := range tasks {
		if i == 0 || tasks[i-1].Play != task.Play {
			fmt.Fprintf(w, "PLAY %s\n", oneLine(task.Play))
		}
		line := title(event.Event{Role: task.Role, Task: task.Name})
		if len(task.Tags) > 0 {
			line += "  [" + oneLine(strings.Join(task.Tags, ", ")) + "]"
		}
		fmt.Fprintf(w, "  %s\n", line)
	}
}

// Tags writes --list-tags.
func Tags(w io.Writer, tasks []inspect.Task) {
	var tags []string
	for i, task := range tasks {
		tags = append(tags, task.Tags...)
		if i+1 < len(tasks) && tasks[i+1].Play == task.Play {
			continue
		}
		slices.Sort(tags)
		fmt.Fprintf(w, "PLAY %s\n  TASK TAGS: [%s]\n", oneLine(task.Play), oneLine(strings.Join(slices.Compact(tags), ", ")))
		tags = nil
	}
}

// Explanation writes runner explain.
func Explanation(w io.Writer, e inspect.Explanation) {
	if e.Value.IsWhollyKnown() {
		fmt.Fprintf(w, "%s = %s\n", oneLine(e.Name), oneLine(e.Value.JSON()))
	} else {
		fmt.Fprintf(w, "%s is known only during a run\n", oneLine(e.Name))
	}
	verb := "from"
	for _, definition := range e.Definitions {
		fmt.Fprintf(w, "  %-9s %s: %s\n", verb, oneLine(cmp.Or(definition.Place, "the engine")), oneLine(definition.Written.JSON()))
		verb = "overrides"
	}
}

// Transfer returns a function that shows a line for each image and, on a terminal, how far it is. Number 0 ends it.
func Transfer(w io.Writer, terminal bool) func(number, total int, image string, done, size int64) {
	current, drawn := 0, time.Time{}
	return func(number, total int, image string, done, size int64) {
		if terminal && number != current {
			fmt.Fprint(w, "\r\x1b[K")
		}
		if number != current && number > 0 {
			fmt.Fprintf(w, "[%d/%d] %s\n", number, total, image)
		}
		current = number
		if terminal && size > 0 && time.Since(drawn) > 100*time.Millisecond {
			drawn = time.Now()
			fmt.Fprintf(w, "\r\x1b[K  %d of %d MiB", done>>20, size>>20)
		}
	}
}

package pongo

import (
	"fmt"
	"strings"

	"github.com/runner/runner/internal/value"
)

const (
	maxDepth     = 100
	maxIncludes  = 1000
	maxLoopItems = 1_000_000
	maxCalls     = 100_000
	// maxTokens bounds what the libraries have to parse.
	maxTokens = 200_000
	// longText is the length from which a stretch of plain text is counted as output.
	longText = 256
)

// meter bounds one rendering. The libraries have no limits, and collect a macro's output where no writer sees it.
type meter struct{ depth, calls, loopItems, output int }

// enter starts a macro, an include or a recursive loop.
func (m *meter) enter() error {
	m.depth++
	m.calls++
	switch {
	case m.depth > maxDepth:
		return fmt.Errorf("macros, includes or loops call each other more than %d deep", maxDepth)
	case m.calls > maxCalls:
		return fmt.Errorf("the template is over the limit of %d macro calls and includes", maxCalls)
	}
	return nil
}

func (m *meter) leave() { m.depth-- }

func (m *meter) loop(items int) error {
	m.loopItems += items
	if m.loopItems > maxLoopItems {
		return fmt.Errorf("the template is over the limit of %d loop items", maxLoopItems)
	}
	return nil
}

func (m *meter) print(size int) error {
	m.output += size
	if m.output > value.MaxSize {
		return fmt.Errorf("the template's output is over the limit of %d MiB", value.MaxSize>>20)
	}
	return nil
}

// metered puts a call that counts a long text into it, where no trimming of white space can reach.
func metered(text, call string) string {
	rest := strings.TrimLeft(text, " \t\r\n")
	if len(rest) < longText {
		return text
	}
	return fmt.Sprintf("%s{{ %s%d) }}%s", text[:len(text)-len(rest)], call, len(text), rest)
}

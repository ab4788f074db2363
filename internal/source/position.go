package source

import "fmt"

// Position is a place in a file. Line and Column count from 1, and are 0 when they are not known.
type Position struct {
	File         string
	Line, Column int
}

// Line is the position of one whole line.
func Line(file string, line int) Position { return Position{File: file, Line: line} }

// String is "file:line".
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

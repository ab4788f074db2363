package lsp

import (
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/runner/runner/internal/source"
)

// The protocol counts lines from 0, and characters in units of UTF-16.

func units(text string) uint32 { return uint32(len(utf16.Encode([]rune(text)))) }

func offsetOf(text string, at protocol.Position) (offset int) {
	lines := strings.SplitAfter(text, "\n")
	if int(at.Line) >= len(lines) {
		return len(text)
	}
	offset = len(strings.Join(lines[:at.Line], ""))
	line, passed := strings.TrimRight(lines[at.Line], "\r\n"), 0
	for column, r := range line {
		if passed >= int(at.Character) {
			return offset + column
		}
		passed += utf16.RuneLen(r)
	}
	return offset + len(line)
}

func positionOf(text string, offset int) protocol.Position {
	before := text[:offset]
	return protocol.Position{Line: uint32(strings.Count(before, "\n")), Character: units(before[strings.LastIndexByte(before, '\n')+1:])}
}

// restOfLine starts at a place's column or, if it has none, after the line's indentation.
func restOfLine(text string, at source.Position) protocol.Range {
	lines := strings.Split(text, "\n")
	number := min(max(at.Line, 1), len(lines)) - 1
	line := strings.TrimRight(lines[number], " \t\r")
	column := min(max(at.Column-1, len(line)-len(strings.TrimLeft(line, " \t"))), len(line))
	return protocol.Range{
		Start: protocol.Position{Line: uint32(number), Character: units(line[:column])},
		End:   protocol.Position{Line: uint32(number), Character: units(line)},
	}
}

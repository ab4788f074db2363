package lookups

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

func csvFile(c Controller) *python.Function {
	const options = "file= col= keycol= default= delimiter= encoding="
	return perTerm(options, func(term value.Value, a *python.Args) ([]value.Value, error) {
		key, s := inline(textOf(term), options, a)
		content, column, keyColumn := s.content(c, "ansible.csv"), s.number("col", 1), s.number("keycol", 0)
		for _, row := range csvRows(content.AsString(), strings.Replace(s.text("delimiter", "TAB"), "TAB", "\t", 1)) {
			cell := func(n int) string {
				i, ok := python.Position(value.Int(n), len(row))
				if !ok {
					signature.Refuse(fmt.Errorf("a row has no column %d", n))
				}
				return row[i]
			}
			if cell(keyColumn) == key {
				return []value.Value{c.Derive(value.String(cell(column)), content)}, nil
			}
		}
		return slices.DeleteFunc(flatten([]value.Value{s["default"]}).Items(), value.Value.IsNull), nil
	})
}

// csvRows reads as Python does, which ends a quoted part at its quote. encoding/csv refuses text after one, or swallows the next lines.
func csvRows(text, delimiter string) (rows [][]string) {
	var row []string
	var cell strings.Builder
	quoted, previous := false, "\n"
	for character := range strings.SplitSeq(text+"\n", "") {
		switch {
		case character == `"` && (quoted || previous == delimiter || previous == "\n"):
			quoted = !quoted
		case character == `"` && previous == `"`:
			cell.WriteString(character)
			quoted = true
		case quoted || character != delimiter && character != "\n":
			cell.WriteString(character)
		case character == delimiter:
			row = append(row, cell.String())
			cell.Reset()
		case previous != "\n":
			rows = append(rows, append(row, cell.String()))
			row = nil
			cell.Reset()
		}
		previous = character
	}
	return rows
}

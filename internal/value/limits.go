package value

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/runner/runner/internal/source"
)

const (
	// MaxValues is the most that one file may spell out.
	MaxValues = 500_000
	// MaxSize bounds, in bytes, what a variable or a template may come to.
	MaxSize = 32 << 20
	// valueSize is what each value counts towards MaxSize, besides its text.
	valueSize  = MaxSize / MaxValues
	maxNesting = 100
)

// ErrTooLarge is the error of a value over MaxSize.
var ErrTooLarge = fmt.Errorf("the value is too large. The limit is %d MiB, or %d items", MaxSize>>20, MaxValues)

// TooLarge reports whether v is over MaxSize, with its shared parts counted each time.
func (v Value) TooLarge() bool { return v.Size() > MaxSize }

// Size is what v counts towards MaxSize. It takes no time to ask.
func (v Value) Size() int {
	switch inner := v.ref.(type) {
	case *list:
		return inner.size
	case *table:
		return inner.size
	}
	return valueSize + len(v.text)
}

// addSize stops far short of an overflow, which a list that holds another twice, over and over, would reach.
func addSize(size int, item Value) int { return min(size+item.Size(), 16*MaxSize) }

// Count estimates the values in a text, before a parser builds them, by the marks that go with each.
func Count(text []byte, marks ...string) (count int) {
	for _, mark := range marks {
		count += bytes.Count(text, []byte(mark))
	}
	return count
}

// TooManyValues is the problem of a file over MaxValues.
func TooManyValues(file string) *source.Problem {
	return source.Errorf(source.Line(file, 1), "Too many values in one file", "The limit is %d. Split the file.", MaxValues)
}

func isTooDense(yamlText []byte) bool {
	return len(yamlText) > MaxValues && Count(yamlText, ",", ": ", ":\n", "- ", "-\n", "? ", "[", "{") > MaxValues
}

func mayHaveAnchor(text []byte) bool {
	for i, c := range text[:max(len(text)-1, 0)] {
		if next := text[i+1]; c == '&' && (next == '-' || next >= '0') {
			return true
		}
	}
	return false
}

// CheckYAML applies the limits to a document that another library is about to read.
func CheckYAML(file string, text []byte) *source.Problem {
	if isTooDense(text) {
		return TooManyValues(file)
	}
	var document yaml.Node
	if !mayHaveAnchor(text) || yaml.Unmarshal(text, &document) != nil {
		return nil
	}
	return checkExpansion(file, &document)
}

// checkExpansion measures a document as if its aliases were written out.
func checkExpansion(file string, document *yaml.Node) (problem *source.Problem) {
	sizes := map[*yaml.Node]int{}
	var measure func(y *yaml.Node, depth int) int
	measure = func(y *yaml.Node, depth int) int {
		place := source.Line(file, y.Line)
		if y.Kind == yaml.AliasNode {
			y = y.Alias
		}
		if size, known := sizes[y]; known || problem != nil {
			return size
		}
		if depth > maxNesting {
			problem = source.Errorf(place, "YAML is nested too deeply",
				"The limit is %d levels. An alias that contains itself never ends.", maxNesting)
			return 0
		}
		size := valueSize + len(y.Value)
		for _, inner := range y.Content {
			size += measure(inner, depth+1)
			// Keys count too, and a file without aliases must always fit.
			if size > 3*MaxSize && problem == nil {
				problem = source.Errorf(source.Line(file, inner.Line), "YAML aliases expand too far",
					"The limit is %d MiB in one file.", 3*MaxSize>>20)
			}
		}
		if y.Anchor != "" {
			sizes[y] = size
		}
		return size
	}
	measure(document, 0)
	return problem
}

package editor

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// question is the dotted name at a cursor, and what stands before it.
type question struct {
	spot
	vocabulary
	// whole is the name, and typed its part up to the cursor. start is its offset.
	whole, typed string
	start        int
}

func (w *Workspace) ask(at Cursor) question {
	text := w.Text(at.File)
	offset := min(at.Offset, len(text))
	start, end := wordAround(text, offset)
	return question{spotIn(at.File, text, start), w.vocabulary(at.File), text[start:end], text[start:offset], start}
}

func (q question) namesVariable() bool {
	return q.expected == expression || q.expected == jinjaExpression
}

// Complete lists what may stand at the cursor, each name once. The words replace the text from the offset start on.
func (w *Workspace) Complete(at Cursor) (words []Word, start int) {
	w.asking.Lock()
	defer w.asking.Unlock()
	q := w.ask(at)
	words, start = q.at(q.spot), q.start
	if dot := strings.LastIndexByte(q.typed, '.'); dot >= 0 && !strings.HasPrefix(q.typed, value.LocalsName+".") {
		// What is before the dot is a variable, or the collection of a module or a filter.
		start += dot + 1
		if q.namesVariable() {
			words = q.valueKeys(strings.Split(q.typed[:dot], "."))
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(words, func(word Word) bool {
		repeat := seen[word.Name]
		seen[word.Name] = true
		return repeat
	}), start
}

// variable is the name that a question about a.b.c is about.
func (q question) variable() string {
	parts := strings.Split(q.whole, ".")
	if len(parts) > 1 && parts[0] == value.LocalsName {
		return parts[0] + "." + parts[1]
	}
	if len(parts) > 1 && parts[0] == "ansible_facts" {
		return "ansible_" + parts[1]
	}
	return parts[0]
}

// Hover is what runner doc says of the word at the cursor, or "".
func (w *Workspace) Hover(at Cursor) string {
	w.asking.Lock()
	defer w.asking.Unlock()
	q := w.ask(at)
	name := q.whole[strings.LastIndexByte(q.whole, '.')+1:]
	if q.namesVariable() {
		name = q.variable()
	} else if m := q.library.Module(q.whole); m != nil && (q.expected == yamlKey || q.expected == hclStatement) && !q.hasWord(q.whole) {
		name = m.Name
	}
	for _, word := range q.at(q.spot) {
		if word.Name != name {
			continue
		}
		if entry, err := q.library.Entry(name); word.Kind == Module && err == nil {
			return entry.Text()
		}
		return strings.TrimSpace(word.Heading() + "\n\n" + word.Doc)
	}
	return ""
}

func (q question) hasWord(name string) bool {
	return slices.ContainsFunc(q.at(q.spot), func(word Word) bool { return word.Name == name })
}

// Definitions lists where the variable at the cursor is set or declared, or where the role there is. Some may be built-in files.
func (w *Workspace) Definitions(at Cursor) (places []source.Position) {
	w.asking.Lock()
	defer w.asking.Unlock()
	q := w.ask(at)
	if q.expected == roleName && q.library.RoleFile(q.whole) != "" {
		return []source.Position{source.Line(q.library.RoleFile(q.whole), 1)}
	}
	if !q.namesVariable() && (q.expected != valueKey || len(q.within) > 0) {
		return nil
	}
	name := q.variable()
	places = slices.Clone(q.places[name])
	for _, declared := range q.library.Variables() {
		if declared.Name == name && !slices.Contains(places, declared.Where) {
			places = append(places, declared.Where)
		}
	}
	for i, place := range places {
		places[i] = w.onName(place, strings.TrimPrefix(name, value.LocalsName+"."))
	}
	return places
}

// onName moves a place to the name. That of a YAML block is the line below its key, and that of a result is its task.
func (w *Workspace) onName(place source.Position, name string) source.Position {
	const longestTask = 30
	lines := strings.Split(w.Text(place.File), "\n")
	distances := []int{0, -1}
	for distance := 1; distance < longestTask; distance++ {
		distances = append(distances, distance)
	}
	for _, distance := range distances {
		number := place.Line + distance
		if number < 1 || number > len(lines) {
			continue
		}
		line := lines[number-1]
		column := strings.Index(line, name)
		if start, end := wordAround(line, max(column, 0)); column >= 0 && line[start:end] == name {
			return source.Position{File: place.File, Line: number, Column: column + 1}
		}
	}
	return place
}

package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// keepsLive reports whether a controller writes to parts of o that an apply would replace.
func keepsLive(o *Object) bool {
	return o.GetAnnotations()[keepAnnotation] != "" || o.GetAnnotations()[keepLinesAnnotation] != ""
}

// keepLive copies those parts from the live object, which is nil if there is none.
func keepLive(desired *Object, live map[string]any) error {
	for path := range strings.FieldsFuncSeq(desired.GetAnnotations()[keepAnnotation], func(r rune) bool { return r == ',' || r == ' ' }) {
		keep(desired.Object, live, strings.Split(path, "."))
	}
	lines, err := keptLines(desired)
	for key, words := range lines {
		if current, ok := at(live, "data", key).(string); ok {
			mapAt(desired.Object, "data")[key] = keepLines(textAt(desired.Object, "data", key), current, words)
		}
	}
	return err
}

func keep(desired, live map[string]any, path []string) {
	name, key, isList := strings.Cut(strings.TrimSuffix(path[0], "]"), "[")
	switch {
	case desired == nil || live[name] == nil:
	case len(path) == 1:
		desired[name] = runtime.DeepCopyJSONValue(live[name])
	case !isList:
		keep(mapAt(desired, name), mapAt(live, name), path[1:])
	default:
		for _, item := range listAt(desired, name) {
			for _, current := range listAt(live, name) {
				if sameScalar(at(item, key), at(current, key)) {
					keep(mapAt(item), mapAt(current), path[1:])
				}
			}
		}
	}
}

func keptLines(o *Object) (words map[string][]string, err error) {
	text := o.GetAnnotations()[keepLinesAnnotation]
	if text == "" {
		return nil, nil
	}
	if !RefOf(o).isCore("ConfigMap") || yaml.UnmarshalStrict([]byte(text), &words) != nil {
		return nil, badDirective(o, keepLinesAnnotation, "on a ConfigMap, and give a list of words for each key, as {app.conf: [port]}")
	}
	for key := range words {
		if _, ok := at(o.Object, "data", key).(string); !ok {
			return nil, badDirective(o, keepLinesAnnotation, "about keys of its data, and "+key+" is not one")
		}
	}
	return words, nil
}

// keepLines returns the desired text with the live lines that start with one of words. If that leaves
// the lines that are there already, in whatever order, it returns the live text.
func keepLines(desired, live string, words []string) string {
	linesOf := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) }
	firstWord := func(line string) string {
		if end := strings.IndexAny(line, " \t=:"); end >= 0 {
			return line[:end]
		}
		return line
	}
	theirs := slices.DeleteFunc(linesOf(live), func(line string) bool { return !slices.Contains(words, firstWord(line)) })
	lines := append(slices.DeleteFunc(linesOf(desired), func(line string) bool {
		return slices.ContainsFunc(theirs, func(kept string) bool { return firstWord(kept) == firstWord(line) })
	}), theirs...)
	if slices.Equal(slices.Sorted(slices.Values(lines)), slices.Sorted(slices.Values(linesOf(live)))) {
		return live
	}
	return strings.Join(append(lines, ""), "\n")
}

package directive

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/runner/runner/internal/kube"
)

// KeepsLive reports whether a controller writes to parts of o that an apply would replace.
func KeepsLive(o *kube.Object) bool {
	return o.GetAnnotations()[keepAnnotation] != "" || o.GetAnnotations()[keepLinesAnnotation] != ""
}

// KeepLive copies those parts from the live object, which is nil if there is none.
func KeepLive(desired *kube.Object, live map[string]any) error {
	for path := range strings.FieldsFuncSeq(desired.GetAnnotations()[keepAnnotation], func(r rune) bool { return r == ',' || r == ' ' }) {
		keep(desired.Object, live, strings.Split(path, "."))
	}
	lines, err := keptLines(desired)
	for key, words := range lines {
		if current, ok := kube.At(live, "data", key).(string); ok {
			kube.MapAt(desired.Object, "data")[key] = keepLines(kube.TextAt(desired.Object, "data", key), current, words)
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
		keep(kube.MapAt(desired, name), kube.MapAt(live, name), path[1:])
	default:
		for _, item := range kube.ListAt(desired, name) {
			for _, current := range kube.ListAt(live, name) {
				if kube.SameScalar(kube.At(item, key), kube.At(current, key)) {
					keep(kube.MapAt(item), kube.MapAt(current), path[1:])
				}
			}
		}
	}
}

func keptLines(o *kube.Object) (words map[string][]string, err error) {
	text := o.GetAnnotations()[keepLinesAnnotation]
	if text == "" {
		return nil, nil
	}
	if !kube.RefOf(o).IsCore("ConfigMap") || yaml.UnmarshalStrict([]byte(text), &words) != nil {
		return nil, badDirective(o, keepLinesAnnotation, "on a ConfigMap, and give a list of words for each key, as {app.conf: [port]}")
	}
	for key := range words {
		if _, ok := kube.At(o.Object, "data", key).(string); !ok {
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

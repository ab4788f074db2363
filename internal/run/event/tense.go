package event

import "strings"

// A module words its message as if the change were made, since a registered result must be the same in a check.

// predictions pairs each way in which a module tells of a change with the words for one that was only predicted.
func predictions() []string {
	return []string{
		"created ", "would create ", "configured ", "would configure ", "replaced ", "would replace ", "deleted ", "would delete ",
		"installed ", "would install ", "upgraded ", "would upgrade ", "uninstalled ", "would uninstall ", "removed ", "would remove ",
		"added ", "would add ", "updated ", "would update ", "evicted ", "would evict ", "ran ", "would run ", "brought ", "would bring ",
		"line added", "line would be added", "line replaced", "line would be replaced", "line(s) removed", "line(s) would be removed",
		"replacements made", "replacements would be made",
	}
}

// Told is Msg for a person to read: of a change that was only predicted, it says "would create" and not "created".
// Of a command that failed, it also gives the exit code.
func (e Event) Told() string {
	if e.Status.IsFailure() && strings.Contains(e.Msg, nonZero) {
		return withExitCodes(e.Msg, e.Result)
	}
	if !e.CheckMode || !e.Changed {
		return e.Msg
	}
	var told strings.Builder
	for line := range strings.Lines(e.Msg) {
		told.WriteString(predict(line))
	}
	return told.String()
}

// predict rewords a line that starts with such words, or has them after a count or a loop's label.
func predict(line string) string {
	pairs := predictions()
	for rest, more := line, true; more; _, rest, more = strings.Cut(rest, ": ") {
		words := strings.TrimLeft(rest, "0123456789 ")
		for i := 0; i < len(pairs); i += 2 {
			if subject, ok := strings.CutPrefix(words, pairs[i]); ok {
				return strings.TrimSuffix(line, words) + pairs[i+1] + subject
			}
		}
	}
	return line
}

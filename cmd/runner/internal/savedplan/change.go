package savedplan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/value"
)

// Change is one call of a module, as the plan binds it.
type Change struct {
	// Call covers the arguments, the environment, the user and how to become it, the host and the cluster.
	Call pattern `json:"call"`
	// Unpredictable says that only the call is bound, since only making it tells what it changes.
	Unpredictable bool `json:"unpredictable,omitempty"`
	// Before and After cover what a check finds and would leave. Only another check is compared with them.
	Before pattern `json:"before"`
	After  pattern `json:"after"`
	// Subjects covers the name of each file and object, and Writes each template's text and each file's new content.
	Subjects []pattern `json:"subjects,omitempty"`
	Writes   []pattern `json:"writes,omitempty"`
}

// spelling is an execute.Change as texts. It holds secrets.
type spelling struct {
	call, before, after string
	unpredictable       bool
	subjects            []string
	writes              []write
}

// write is one text that a call puts somewhere.
type write struct {
	name, content string
	// edit is the lines that a file loses and gains. It stays the same when hosts take turns to edit one file.
	edit string
	// isSum says that content is a checksum, of which no part may be free.
	isSum bool
}

func spell(change execute.Change) spelling {
	s := spelling{call: spellCall(change), unpredictable: change.Unpredictable}
	var before, after strings.Builder
	fmt.Fprintf(&before, "%s\n%s\n%s\n", change.Delegate, change.Address, change.Cluster)
	for _, name := range slices.Sorted(maps.Keys(change.Rendered)) {
		s.writes = append(s.writes, write{name: name, content: name + "\n" + change.Rendered[name]})
	}
	for _, file := range change.Files {
		s.subjects = append(s.subjects, file.Path)
		fmt.Fprintf(&after, "%d %s %s %o %s %s\n", file.Op, file.Path, file.Source, file.Mode, file.Owner, file.Group)
		if file.Op == transport.Write {
			s.writes = append(s.writes, spellWrite(file, change.Diffs))
		}
	}
	for _, diff := range change.Diffs {
		s.subjects = append(s.subjects, diff.Name)
		fmt.Fprintf(&before, "%s\n%s\n", diff.Name, diff.Before)
		fmt.Fprintf(&after, "%s\n%s\n", diff.Name, diff.After)
	}
	s.before = before.String()
	s.after = after.String()
	s.subjects = slices.Compact(s.subjects)
	return s
}

func spellCall(change execute.Change) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n%s\n%s\n%s\n", change.Delegate, change.Address, change.Cluster, change.BecomeUser)
	if change.BecomeWay != "" {
		fmt.Fprintf(&out, "become by %s\n", change.BecomeWay)
	}
	for _, name := range slices.Sorted(maps.Keys(change.Environment)) {
		spellValue(&out, "environment "+name, value.String(change.Environment[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(change.Args)) {
		spellValue(&out, name, change.Args[name])
	}
	return out.String()
}

// spellValue gives each leaf lines of its own, with nothing escaped, so that what varies in it can be told from the rest.
func spellValue(out *strings.Builder, name string, v value.Value) {
	switch {
	case v.IsString():
		fmt.Fprintf(out, "%q is %s\n", name, strings.ReplaceAll(v.AsString(), "\n", "\n\t"))
	case v.IsMap():
		fmt.Fprintf(out, "%q {\n", name)
		for key, inner := range v.Entries() {
			spellValue(out, key.KeyName(), inner)
		}
		out.WriteString("}\n")
	case v.IsList():
		fmt.Fprintf(out, "%q [\n", name)
		for _, item := range v.Items() {
			spellValue(out, "", item)
		}
		out.WriteString("]\n")
	default:
		fmt.Fprintf(out, "%q = %s\n", name, v.JSON())
	}
}

func spellWrite(file module.FileChange, diffs []module.Diff) write {
	if file.Open != nil || file.Source != "" {
		return write{name: file.Path, content: file.SHA256, isSum: true}
	}
	w := write{name: file.Path, content: file.Path + "\n" + string(file.Content)}
	for _, diff := range diffs {
		if diff.Name == file.Path && diff.After == string(file.Content) {
			w.edit = "edit " + file.Path + "\n" + linesOnlyIn(diff.Before, diff.After, "- ") + linesOnlyIn(diff.After, diff.Before, "+ ")
		}
	}
	return w
}

func linesOnlyIn(text, other, mark string) string {
	inOther := map[string]int{}
	for line := range strings.Lines(other) {
		inOther[line]++
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		inOther[line]--
		if inOther[line] < 0 {
			out.WriteString(mark + line)
		}
	}
	return out.String()
}

// bind makes the patterns of a change from its spelling in two checks.
func (s salt) bind(first, second spelling) Change {
	if len(first.subjects) != len(second.subjects) || len(first.writes) != len(second.writes) {
		second = first
	}
	change := Change{
		Call: s.pattern(first.call, second.call), Unpredictable: first.unpredictable,
		Before: s.pattern(first.before, second.before), After: s.pattern(first.after, second.after),
	}
	for i, subject := range first.subjects {
		change.Subjects = append(change.Subjects, s.pattern(subject, second.subjects[i]))
	}
	for i, w := range first.writes {
		again := second.writes[i]
		if w.isSum {
			again = w
		}
		change.Writes = append(change.Writes, s.pattern(w.content, again.content))
		if w.edit != "" && again.edit != "" {
			change.Writes = append(change.Writes, s.pattern(w.edit, again.edit))
		}
	}
	return change
}

func (s salt) matchesAny(patterns []pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return s.matches(p, text) })
}

// unplanned names something that a call touches or writes, and that the planned change does not. It is "" if there is nothing.
func (s salt) unplanned(planned Change, now spelling) string {
	if planned.Unpredictable {
		return ""
	}
	for _, subject := range now.subjects {
		if !s.matchesAny(planned.Subjects, subject) {
			return "no change to " + subject
		}
	}
	for _, w := range now.writes {
		sameEdit := w.edit != "" && s.matchesAny(planned.Writes, w.edit)
		if !sameEdit && !s.matchesAny(planned.Writes, w.content) {
			return "other content for " + w.name
		}
	}
	return ""
}

func (c Change) hasGaps() bool {
	return slices.ContainsFunc(append([]pattern{c.Call}, c.Writes...), func(p pattern) bool { return len(p) > 1 })
}

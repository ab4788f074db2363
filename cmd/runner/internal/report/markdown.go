package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/runner/runner/internal/run/event"
)

const (
	// A comment on GitHub holds 65,536 characters, which is the least among the usual forges.
	maxMarkdown     = 60_000
	maxMarkdownItem = 8_000
	maxHostsNamed   = 10
)

// finding is a task with the hosts on which it has ended in the same way.
type finding struct {
	event.Event
	hosts []string
}

// markdown sums a run up for a pull request: what failed, what changes with its diff, and what cannot be predicted.
// A list of all changes comes first, so that a few long diffs cannot crowd the others out.
func (f *File) markdown(w io.Writer) error {
	changed := "Changed"
	if f.recap.Check {
		changed = "Would change"
	}
	changes := f.findings(func(e event.Event) bool { return e.Status == event.Changed || e.Status == event.Ignored && e.Changed })
	text := markdownHeading(f.recap) + markdownList(changes)
	leftOut := 0
	for _, section := range []struct {
		heading  string
		findings []*finding
	}{
		{"Failed", f.findings(func(e event.Event) bool {
			return e.Status == event.Unreachable || e.Status == event.Failed && !e.Rescued
		})},
		{changed, changes},
		{"Cannot be predicted", f.findings(func(e event.Event) bool { return e.Unpredictable && e.Status == event.Skipped })},
		{"Notes", f.findings(func(e event.Event) bool { return e.Status == event.OK && e.Show })},
	} {
		heading := "\n### " + section.heading + "\n"
		for _, found := range section.findings {
			item := heading + found.markdown()
			if len(text)+len(item) > maxMarkdown {
				leftOut++
				continue
			}
			text += item
			heading = ""
		}
	}
	if leftOut > 0 {
		text += fmt.Sprintf("\n**Left out, to fit a comment: %s.** An HTML report has them all.\n", plural(leftOut, "task"))
	}
	_, err := io.WriteString(w, text)
	return err
}

// markdownList gives each change one line, in at most half of the report.
func markdownList(changes []*finding) string {
	if len(changes) < 2 {
		return ""
	}
	list := "\n"
	for i, change := range changes {
		if len(list) > maxMarkdown/2 {
			return list + fmt.Sprintf("- and %d more\n", len(changes)-i)
		}
		summary, _, _ := strings.Cut(change.Told(), "\n")
		list += "- " + codeSpan(cutToWidth(strings.TrimSuffix(title(change.Event)+": "+summary, ": "), 200)) + "\n"
	}
	return list
}

func markdownHeading(r *event.Recap) string {
	kind := "run"
	if r.Check {
		kind = "check"
	}
	if r.Interrupted {
		kind = "interrupted " + kind
	}
	return fmt.Sprintf("## runner %s on %s\n\n| changed | failed | unreachable | cannot be predicted | ok | skipped |\n"+
		"| --- | --- | --- | --- | --- | --- |\n| %d | %d | %d | %d | %d | %d |\n",
		kind, plural(len(r.Hosts), "host"), r.Changed, r.Failed, r.Unreachable, r.Unpredictable, r.OK, r.Skipped)
}

func (f *File) findings(has func(event.Event) bool) (found []*finding) {
	type key struct {
		step            int
		task, msg, diff string
	}
	byKey := map[key]*finding{}
	for _, e := range f.events {
		if !has(e) {
			continue
		}
		k := key{e.Step, e.Task, e.Msg, e.Diff}
		if byKey[k] == nil {
			byKey[k] = &finding{Event: e}
			found = append(found, byKey[k])
		}
		byKey[k].hosts = append(byKey[k].hosts, e.Host)
	}
	return found
}

func (f *finding) markdown() string {
	slices.SortFunc(f.hosts, naturally)
	hosts := codeSpan(strings.Join(f.hosts[:min(len(f.hosts), maxHostsNamed)], ", "))
	if more := len(f.hosts) - maxHostsNamed; more > 0 {
		hosts += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("\n%s on %s\n%s%s", codeSpan(title(f.Event)), hosts, codeBlock("text", f.Msg), codeBlock("diff", f.Diff))
}

// Users' text stands only in code, where no markup, HTML or mention has an effect. fence is longer than any that is in it.
func fence(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += ticks
	}
	return ticks
}

func codeSpan(text string) string {
	text = oneLine(text)
	return fence(text, 1) + " " + text + " " + fence(text, 1)
}

func codeBlock(language, text string) string {
	text = strings.TrimRight(text, "\n")
	if text == "" {
		return ""
	}
	if len(text) > maxMarkdownItem {
		text = fmt.Sprintf("%s\n(%d bytes are left out)", strings.ToValidUTF8(text[:maxMarkdownItem], ""), len(text)-maxMarkdownItem)
	}
	return fmt.Sprintf("\n%s%s\n%s\n%[1]s\n", fence(text, 3), language, text)
}

package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/value"
)

// replay hands a check's events to show, with their recap.
func replay(show func(event.Event), events ...event.Event) {
	log := event.NewLog(show, func(text string) string { return text }, true)
	for _, e := range events {
		e.Kind, e.Changed = event.TaskEnded, e.Status == event.Changed
		log.Emit(e)
	}
	log.End(false)
}

func markdownOf(t *testing.T, events ...event.Event) string {
	var file File
	var text strings.Builder
	replay(file.Event, events...)
	require.NoError(t, file.markdown(&text))
	return text.String()
}

func TestMarkdownJoinsHostsAndKeepsTextAsText(t *testing.T) {
	change := event.Event{Step: 1, Task: "Write `x`\n# @all", Host: "n10", Status: event.Changed, Diff: "+```\n+<img src=x>\n"}
	same := change
	same.Host = "n2"
	text := markdownOf(t, change, same, event.Event{Step: 2, Task: "Quiet", Host: "n2", Status: event.OK},
		event.Event{Step: 3, Role: "r", Task: "Run", Host: "n2", Status: event.Failed, Msg: "exit 1", Output: "\x1b[2J"})
	_, sections, _ := strings.Cut(text, "| 2 | 1 | 0 | 0 | 3 | 0 |\n")
	assert.Equal(t, "\n### Failed\n\n` r : Run ` on ` n2 `\n\n```text\nexit 1\n\\x1b[2J\n```\n"+
		"\n### Would change\n\n`` Write `x`\\n# @all `` on ` n2, n10 `\n\n``````diff\n+```\n+<img src=x>\n``````\n", sections)
}

func TestMarkdownFitsAComment(t *testing.T) {
	var events []event.Event
	for i := range 100 {
		events = append(events, event.Event{Step: i, Task: "t", Host: "h", Status: event.Changed, Diff: strings.Repeat("+é\n", 5000)})
	}
	text := markdownOf(t, append(events, event.Event{Step: 100, Task: "last", Host: "h", Status: event.Failed})...)
	assert.Less(t, len(text), 65_536)
	assert.Contains(t, text, "` last `")
	assert.Contains(t, text, fmt.Sprintf("Left out, to fit a comment: %d tasks", 100-strings.Count(text, "```diff")))
}

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext\n": "plain\ttext\n", "a\r\nb\rc": "a\nb\\rc", "\x1b[0m": `\x1b[0m`, "\u202eevil": `\u202eevil`, "\xff": `\ufffd`,
	} {
		assert.Equal(t, want, Safe(text))
	}
}

func TestHostsAreSortedByTheirNumbers(t *testing.T) {
	assert.Equal(t, []string{"db", "node2", "node10"}, slices.SortedFunc(slices.Values([]string{"node10", "db", "node2"}), naturally))
}

func TestJSONHasOneLineForEachEvent(t *testing.T) {
	var out strings.Builder
	result := value.Object(map[string]value.Value{"n": value.Float(1), "text": value.String("\u0085<")})
	replay((&JSON{Out: &out}).Event, event.Event{Play: "p", Task: "t", Host: "h", Status: event.Changed, Result: result})
	lines := strings.Split(out.String(), "\n")
	require.Len(t, lines, 3)
	assert.Equal(t, `{"event":"task","play":"p","role":"","task":"t","host":"h","status":"changed","msg":"",`+
		`"result":{"n":1.0,"text":"\u0085<"},"start":0,"seconds":0}`, lines[0])
	assert.Contains(t, lines[1], `{"event":"recap","ok":1,"changed":1,`)
}

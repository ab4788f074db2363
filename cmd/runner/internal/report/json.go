package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/runner/runner/internal/run/event"
)

// JSON writes one JSON object for each event.
type JSON struct{ Out io.Writer }

type taskLine struct {
	Event         event.Kind      `json:"event"`
	Play          string          `json:"play"`
	Role          string          `json:"role"`
	Task          string          `json:"task"`
	Host          string          `json:"host"`
	Status        event.Status    `json:"status"`
	Msg           string          `json:"msg"`
	Result        json.RawMessage `json:"result"`
	Diff          string          `json:"diff,omitempty"`
	Rescued       bool            `json:"rescued,omitempty"`
	Unpredictable bool            `json:"unpredictable,omitempty"`
	Seconds       float64         `json:"seconds"`
}

type outputLine struct {
	Event  event.Kind `json:"event"`
	Play   string     `json:"play"`
	Role   string     `json:"role"`
	Task   string     `json:"task"`
	Host   string     `json:"host"`
	Stream string     `json:"stream"`
	Msg    string     `json:"msg"`
}

type recapLine struct {
	Event event.Kind `json:"event"`
	event.Counts
	Orphans     int                      `json:"orphans"`
	Hosts       map[string]*event.Counts `json:"hosts"`
	Check       bool                     `json:"check"`
	Interrupted bool                     `json:"interrupted"`
	Seconds     float64                  `json:"seconds"`
}

type otherLine struct {
	Event event.Kind `json:"event"`
	Play  string     `json:"play,omitempty"`
	Msg   string     `json:"msg,omitempty"`
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

// Event writes one line.
func (j JSON) Event(e event.Event) {
	var line any = otherLine{e.Kind, e.Play, e.Msg}
	switch e.Kind {
	case event.TaskStarted:
		return
	case event.TaskEnded:
		line = taskLine{
			e.Kind, e.Play, e.Role, e.Task, e.Host, e.Status, e.Msg, json.RawMessage(e.Result.JSON()),
			e.Diff, e.Rescued, e.Unpredictable, seconds(e.Duration),
		}
	case event.Output:
		line = outputLine{e.Kind, e.Play, e.Role, e.Task, e.Host, e.Stream, e.Msg}
	case event.RunEnded:
		line = recapLine{e.Kind, e.Recap.Counts, e.Recap.Orphans, e.Recap.Hosts, e.Recap.Check, e.Recap.Interrupted, seconds(e.Recap.Duration)}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(line)
	// JSON allows the C1 controls unescaped, and a terminal would obey them.
	_, _ = io.WriteString(j.Out, c1Control.ReplaceAllStringFunc(text.String(), func(c string) string {
		return fmt.Sprintf(`\u%04x`, []rune(c)[0])
	}))
}

var c1Control = regexp.MustCompile("[\u007f-\u009f]")

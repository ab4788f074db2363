package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/runner/runner/internal/run/event"
)

// JSON writes one JSON object for each event.
type JSON struct {
	Out io.Writer

	// mu keeps the line that breaks a silence apart from the events.
	mu      sync.Mutex
	silence silence
	// underWay is the last event of the task that the run is waiting for, and began is when that task did.
	underWay event.Event
	began    time.Time
}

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
	Start         float64         `json:"start"`
	Seconds       float64         `json:"seconds"`
}

type waitingLine struct {
	Event   string  `json:"event"`
	Play    string  `json:"play"`
	Role    string  `json:"role"`
	Task    string  `json:"task"`
	Msg     string  `json:"msg"`
	Seconds float64 `json:"seconds"`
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
func (j *JSON) Event(e event.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.follow(e)
	var line any = otherLine{e.Kind, e.Play, e.Msg}
	switch e.Kind {
	case event.TaskStarted, event.Timed:
		return
	case event.TaskEnded:
		line = taskLine{
			e.Kind, e.Play, e.Role, e.Task, e.Host, e.Status, e.Msg, json.RawMessage(e.Result.JSON()),
			e.Diff, e.Rescued, e.Unpredictable, seconds(e.Start), seconds(e.Duration),
		}
	case event.Output:
		line = outputLine{e.Kind, e.Play, e.Role, e.Task, e.Host, e.Stream, e.Msg}
	case event.RunEnded:
		r := e.Recap
		line = recapLine{e.Kind, r.Counts, r.Orphans, r.Hosts, r.Check, r.Interrupted, seconds(r.Duration)}
	}
	j.write(line)
}

// follow keeps track of what the run is waiting for. The wait at the end of a role has progress, but no start.
func (j *JSON) follow(e event.Event) {
	switch {
	case e.Kind == event.TaskStarted || e.Kind == event.Progress && e.Step != j.underWay.Step:
		j.underWay = e
		j.began = time.Now()
		j.silence.watch(&j.mu, j.breakSilence)
	case e.Kind == event.Progress:
		j.underWay = e
	case e.Kind == event.RunEnded:
		j.silence.stop()
	}
}

func (j *JSON) breakSilence() {
	e := j.underWay
	j.write(waitingLine{"waiting", e.Play, e.Role, e.Task, e.Msg, seconds(time.Since(j.began))})
}

// write needs the lock.
func (j *JSON) write(line any) {
	j.silence.interrupt()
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

package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/run/event"
)

func TestAPipeIsNeverSilentForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out, progress strings.Builder
		text := &Text{Out: &out, Err: &progress}
		after := func(wait time.Duration) string {
			time.Sleep(wait)
			text.live.mu.Lock()
			defer text.live.mu.Unlock()
			defer progress.Reset()
			return progress.String()
		}
		text.Event(event.Event{Kind: event.TaskStarted, Step: 1, Task: "Join", Hosts: 1})
		text.Event(event.Event{Kind: event.Output, Step: 1, Host: "h", Msg: "kubelet: no route\n"})
		assert.Empty(t, after(5*time.Second))
		assert.Equal(t, "  ...         Join, for 12s\n  |           [h] kubelet: no route\n", after(10*time.Second))
		assert.Equal(t, "  ...         Join, for 24s\n", after(15*time.Second))
		assert.Empty(t, out.String())
		text.Event(event.Event{Kind: event.RunEnded, Recap: &event.Recap{}})
		assert.Empty(t, after(time.Minute))
	})
}

func TestJSONIsNeverSilentForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		lines := &JSON{Out: &out}
		after := func(wait time.Duration) string {
			lines.mu.Lock()
			out.Reset()
			lines.mu.Unlock()
			time.Sleep(wait)
			lines.mu.Lock()
			defer lines.mu.Unlock()
			return out.String()
		}
		lines.Event(event.Event{Kind: event.TaskStarted, Step: 1, Play: "p", Task: "Join", Hosts: 1})
		assert.Equal(t, `{"event":"waiting","play":"p","role":"","task":"Join","msg":"","seconds":12}`+"\n", after(13*time.Second))
		lines.Event(event.Event{Kind: event.Progress, Step: 2, Play: "p", Role: "r", Task: "Wait until ready", Msg: "no pod"})
		assert.Empty(t, after(11*time.Second))
		assert.Equal(t, `{"event":"waiting","play":"p","role":"r","task":"Wait until ready","msg":"no pod","seconds":12}`+"\n",
			after(2*time.Second))
		lines.Event(event.Event{Kind: event.RunEnded, Recap: &event.Recap{}})
		assert.Empty(t, after(time.Minute))
	})
}

func TestATerminalShowsTheElapsedTimeAndErasesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		text := &Text{Out: &out, Width: 80}
		after := func(wait time.Duration) string {
			text.live.mu.Lock()
			out.Reset()
			text.live.mu.Unlock()
			time.Sleep(wait)
			text.live.mu.Lock()
			defer text.live.mu.Unlock()
			return out.String()
		}
		text.Event(event.Event{Kind: event.TaskStarted, Step: 1, Task: "Join", Hosts: 1})
		assert.Equal(t, "\x1b7\x1b[71G       1s\x1b8\x1b7\x1b[71G       2s\x1b8", after(2500*time.Millisecond))
		text.Event(event.Event{Kind: event.RunEnded, Recap: &event.Recap{}})
		assert.Empty(t, after(time.Minute))
	})
}

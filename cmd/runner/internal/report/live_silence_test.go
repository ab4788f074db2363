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

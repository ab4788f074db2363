package execute

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAsyncLimits(t *testing.T) {
	for _, c := range []struct{ async, poll, kill, wait time.Duration }{
		{1, 0, 10, 10}, {5, 0, 10, 10}, {6, 0, 15, 15}, {1, 1, 10, 2}, {1, 15, 10, 10}, {7, 3, 15, 10}, {60, 15, 65, 61},
	} {
		kill, wait := asyncLimits(c.async*time.Second, c.poll*time.Second)
		assert.Equal(t, c.kill*time.Second, kill, "async %d, poll %d", c.async, c.poll)
		assert.Equal(t, c.wait*time.Second, wait, "async %d, poll %d", c.async, c.poll)
	}
}

package packages

import (
	"bytes"
	"context"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/module"
)

// lockTimeout is in seconds.
func lockTimeout(a module.Args) int {
	if a.Has("lock_timeout") {
		return a.Int("lock_timeout")
	}
	return 120
}

func isLockedOut(out module.Output) bool {
	return out.Status != 0 && bytes.Contains(out.Stderr, []byte("E: Could not get lock"))
}

// runOnceUnlocked runs a command again while another program holds one of apt's locks. apt-get itself waits only for
// dpkg's lock, not for those of the lists and of the downloads.
func runOnceUnlocked(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
	deadline := time.Now().Add(time.Duration(lockTimeout(c.Args)) * time.Second)
	for {
		out, err := c.Host.Run(ctx, command)
		if err != nil || !isLockedOut(out) || time.Now().After(deadline) {
			return out, err
		}
		c.Env.Progress("waiting for another program's lock on apt")
		if err := pause.For(ctx, time.Second); err != nil {
			return out, err
		}
	}
}

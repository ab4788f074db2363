package wait

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// discovered waits until discovery lists what an APIService serves. That can come a minute after the
// APIService is available, and until then kubectl says that the API is not there.
func discovered(ctx context.Context, c *client.Client, ref kube.Ref) error {
	version, group, _ := strings.Cut(ref.Name, ".")
	start := time.Now()
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, 2*time.Second) {
		listed, err := c.Discovered(ctx, ref, strings.TrimPrefix(group+"/"+version, "/"))
		if listed || err != nil {
			return err
		}
		if time.Since(start) > c.Timeout {
			return fmt.Errorf("timed out after %s waiting for %s: discovery does not list it", c.Timeout, ref)
		}
		c.Progress(fmt.Sprintf("waiting for %s: discovery does not list it yet", ref))
		if err := pause.For(ctx, delay); err != nil {
			return err
		}
	}
}

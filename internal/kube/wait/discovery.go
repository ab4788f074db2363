package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/concurrent/pause"
)

// waitDiscovered waits until discovery lists what an APIService serves. That can come a minute after the
// APIService is available, and until then kubectl says that the API is not there.
func (c *Client) waitDiscovered(ctx context.Context, ref Ref) error {
	version, group, _ := strings.Cut(ref.Name, ".")
	start := time.Now()
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, 2*time.Second) {
		groups, err := retry(ctx, c, ref, func(context.Context) (*metav1.APIGroupList, error) { return c.discovery.ServerGroups() })
		if err != nil || slices.Contains(metav1.ExtractGroupVersions(groups), strings.TrimPrefix(group+"/"+version, "/")) {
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

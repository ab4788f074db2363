package wait

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

func TestAnAPIServiceIsAwaitedInDiscovery(t *testing.T) {
	var staleAnswers atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", discovery.AcceptV2)
		freshness := "Current"
		if r.URL.Path == "/apis" && staleAnswers.Add(-1) >= 0 {
			freshness = "Stale"
		}
		group := fmt.Sprintf(`{"metadata": {"name": "metrics.k8s.io"}, "versions": [{"version": "v1beta1", "freshness": %q}]}`, freshness)
		if r.URL.Path != "/apis" {
			group = ""
		}
		_, _ = fmt.Fprintf(w, `{"items": [%s]}`, group)
	}))
	defer server.Close()
	session := client.NewSession()
	defer session.Close()
	cluster, err := session.Connect(nil, client.Access{Server: server.URL}.Over(nil), nil)
	require.NoError(t, err)
	c := &client.Client{Cluster: cluster, Timeout: time.Minute, Progress: func(string) {}}
	ref := kube.Ref{APIVersion: "apiregistration.k8s.io/v1", Kind: "APIService", Name: "v1beta1.metrics.k8s.io"}

	staleAnswers.Store(2)
	require.NoError(t, discovered(t.Context(), c, ref))
	require.EqualValues(t, -1, staleAnswers.Load())

	staleAnswers.Store(1)
	c.Timeout = 0
	require.ErrorContains(t, discovered(t.Context(), c, ref), "discovery does not list it")
}

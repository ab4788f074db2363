package kube

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestAPIServerTrouble(t *testing.T) {
	t.Parallel()
	p, cluster := labtest.AddOn(t, "inventory")
	target, _ := url.Parse(cluster.Config.Host)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport, _ = rest.TransportFor(cluster.Config)
	forward.FlushInterval = -1
	forward.ErrorLog = log.New(io.Discard, "", 0)
	var fault atomic.Pointer[func(*http.Request) int]
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		code := (*fault.Load())(r)
		status := fmt.Sprintf(`{"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": "injected", "code": %d, "reason": %q}`, code, strings.ReplaceAll(http.StatusText(code), " ", ""))
		w.Header().Set("Content-Type", "application/json")
		switch {
		case code == 0:
			forward.ServeHTTP(w, r)
		case code == http.StatusGone:
			fmt.Fprintf(w, `{"type": "ERROR", "object": %s}`, status)
		default:
			http.Error(w, status, code)
		}
	}))
	defer front.Close()
	p.Write("front", fmt.Sprintf("current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: %q}}]\n", front.URL))
	args := labtest.PlaybookArgs("--kubeconfig", "front")

	var refused atomic.Int64
	fault.Store(new(func(r *http.Request) int {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/speaker") && strings.Contains(r.URL.Path, "daemonsets") {
			refused.Add(1)
			return http.StatusForbidden
		}
		return 0
	}))
	require.Contains(t, p.Try(args...).Output, "DaemonSet metallb-system/speaker: ")
	require.EqualValues(t, 1, refused.Load())

	var mu sync.Mutex
	random := rand.New(rand.NewPCG(3, 4))
	fault.Store(new(func(r *http.Request) int {
		mu.Lock()
		defer mu.Unlock()
		// The lease is freed on the way out, with no second try.
		if strings.Contains(r.URL.Path, "leases/") || random.IntN(3) > 0 {
			return 0
		}
		if r.URL.Query().Has("watch") {
			return http.StatusGone
		}
		return []int{429, 500, 409}[random.IntN(3)]
	}))
	p.Run(append(args, "-e", "kuberay_enabled=true")...)
	require.Zero(t, p.Run(labtest.PlaybookArgs("-e", "kuberay_enabled=true")...).Changed)

	// The server restarts in the middle of a wait.
	p.Write("wait.hcl", labtest.PlayOf([]labtest.ContractCase{{Name: "wait", Module: `kube_wait { kind = "ConfigMap" ; name = "late" }`}}, ""))
	waiting := p.Command("runner", "-i", "inventory", "wait.hcl")
	seen := len(cluster.Requests())
	require.NoError(t, waiting.Start())
	require.Eventually(t, func() bool { return len(cluster.Requests()) > seen }, time.Minute, 20*time.Millisecond)
	require.NoError(t, cluster.Restart())
	p.Must("kubectl", "create", "configmap", "late")
	require.NoError(t, waiting.Wait())
}

func TestTwoRunsDoNotInterleave(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "inventory")
	p.Write("hold.hcl", labtest.PlayOf([]labtest.ContractCase{
		{Name: "write", Module: `kube { manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}}" }`},
		{Name: "hold", Module: `wait_for { path = "${playbook_dir}/${until}" }`},
	}, ""))
	hold := func(variables string) []string { return []string{"-i", "inventory", "hold.hcl", "-e", variables} }
	first := p.Command("runner", hold("name=first until=never")...)
	require.NoError(t, first.Start())
	defer func() { _, _ = first.Process.Kill(), first.Wait() }()
	require.Eventually(t, func() bool {
		return p.Command("kubectl", "get", "configmap/first").Run() == nil
	}, time.Minute, 50*time.Millisecond)
	require.Regexp(t, fmt.Sprintf(`another run is changing this cluster: .* pid %d`, first.Process.Pid),
		p.Try(hold("name=second until=hold.hcl kube_wait_timeout=1")...).Output)
	require.Zero(t, p.Run(hold("name=first until=hold.hcl")...).Changed)

	// A holder on another machine cannot be seen to be dead, so its lease has to expire.
	require.NoError(t, first.Process.Signal(syscall.SIGSTOP))
	p.Must("kubectl", "-n", "kube-system", "patch", "lease/runner", "--type=merge", "-p", `{"spec": {"leaseDurationSeconds": 2}}`)
	require.Equal(t, 1, p.Run(hold("name=second until=hold.hcl")...).Changed)
	require.Empty(t, p.Must("kubectl", "-n", "kube-system", "get", "lease/runner", "--ignore-not-found"))
}

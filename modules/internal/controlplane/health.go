package controlplane

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/kube/kubeadm"
)

// healthTimeout is within the fifteen seconds that the kubelet's probes allow.
const healthTimeout = 10 * time.Second

// askHealth notes the problems, and returns them too. All are asked at once, so that a dead host is waited for only once.
func (h host) askHealth(ctx context.Context, admin kubeadm.Login, state *kubeadm.ControlPlane) error {
	var errAPI, errControllers, errScheduler error
	client, errEtcd := h.etcd(ctx)
	var asking sync.WaitGroup
	asking.Go(func() { errAPI = h.askAPIServer(ctx, admin, state.Address) })
	asking.Go(func() { errControllers = h.askComponent(ctx, "kube-controller-manager", "10257") })
	asking.Go(func() { errScheduler = h.askComponent(ctx, "kube-scheduler", "10259") })
	asksOthers := h.Args.Bool("other_hosts")
	if asksOthers {
		asking.Go(func() { state.ServerAnswers = h.answers(ctx, state.Server) })
	}
	if errEtcd == nil {
		state.EtcdMembers, errEtcd = client.Members(ctx, func(m etcd.Member) time.Duration {
			if asksOthers || state.Etcd == nil || m.Name == state.Etcd.Name {
				return healthTimeout
			}
			return etcd.NotAsked
		})
	}
	asking.Wait()

	state.Ready = errAPI == nil
	state.Problems = []string{}
	note := func(format string, err error) {
		if err != nil {
			state.Problems = append(state.Problems, fmt.Sprintf(format, h.Hostname, err))
		}
	}
	note("the API server of %s is not ready: %v", errAPI)
	note("the controller manager of %s is not healthy: %v", errControllers)
	note("the scheduler of %s is not healthy: %v", errScheduler)
	note("%s cannot list etcd's members: %v", errEtcd)
	for _, member := range state.EtcdMembers {
		if member.Problem != "" {
			state.Problems = append(state.Problems, fmt.Sprintf("etcd's member %s is not healthy: %s", member.Label(), member.Problem))
		}
	}
	if len(state.Problems) > 0 {
		return errors.New(strings.Join(state.Problems, "; "))
	}
	return nil
}

// answers reports whether the host can connect to a URL's server.
func (h host) answers(ctx context.Context, server string) bool {
	parsed, err := url.Parse(server)
	if err != nil {
		return false
	}
	address := parsed.Host
	if parsed.Port() == "" {
		address += ":443"
	}
	conn, err := h.dial(ctx, "tcp", address)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}

// askAPIServer asks this host's own server, since the cluster's endpoint may lead to another.
func (h host) askAPIServer(ctx context.Context, admin kubeadm.Login, address string) error {
	client, err := h.client(admin, "kubernetes")
	if err != nil {
		return fmt.Errorf("%s: %w", h.config("admin.conf"), err)
	}
	return askChecks(ctx, client, "https://"+address+"/readyz")
}

// askComponent asks as the kubelet's probe does: it sends no credentials, and the server's certificate is one that it made itself.
func (h host) askComponent(ctx context.Context, name, defaultPort string) error {
	pod := h.pods[name]
	if pod == nil {
		return nil
	}
	client := &http.Client{Transport: &http.Transport{
		DialContext: h.dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}}
	return askChecks(ctx, client, "https://"+pod.HealthAddress(defaultPort)+"/healthz")
}

// askChecks names the checks that fail, of a page such as /readyz.
func askChecks(ctx context.Context, client *http.Client, page string) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
	if err != nil {
		return err
	}
	answer, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer answer.Body.Close()
	if answer.StatusCode == http.StatusOK {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(answer.Body, 1<<16))
	var failed []string
	for line := range strings.Lines(string(text)) {
		if check, isFailed := strings.CutPrefix(line, "[-]"); isFailed {
			name, _, _ := strings.Cut(check, " ")
			failed = append(failed, name)
		}
	}
	if len(failed) == 0 {
		return errors.New(answer.Status)
	}
	return fmt.Errorf("these checks fail: %s", strings.Join(failed, ", "))
}

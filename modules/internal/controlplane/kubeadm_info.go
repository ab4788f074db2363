package controlplane

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func infoModule() *module.Module {
	return &module.Module{
		Name:    "kubeadm_info",
		Summary: "Reads a control-plane host's versions and certificates, and asks its API server and each member of etcd for their health.",
		Args: hostArgs(
			module.Flag("health", true, "Ask the servers. Without it, only files are read."),
			module.Duration("wait", "Wait this long for all to be healthy, and fail if they are not. A check does not wait."),
			module.Duration("renew_after", "The age from which a certificate is listed in certificates_due.").WithDefault("24h")),
		Results: []string{
			"exists", "versions", "address", "server", "ready", "problems", "etcd", "etcd_members", "certificates", "certificates_due", "time",
		},
		Plan: planInfo,
	}
}

func planInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	waits, read := c.Args.Has("wait") && !c.CheckMode, readHost
	if waits {
		read = readControlPlane
	}
	h, err := read(ctx, c)
	if err != nil {
		return plan, err
	}
	state := kubeadm.ControlPlane{
		Exists: h.pods[apiServer] != nil, Versions: map[string]string{}, Time: time.Now().UTC().Truncate(time.Second),
		Problems: []string{}, CertificatesDue: []string{},
	}
	if state.Exists {
		admin, err := h.readFiles(ctx, &state)
		if err != nil {
			return plan, err
		}
		if waits {
			if err := h.keepTrying(ctx, c.Args.Duration("wait"), func() error { return h.askHealth(ctx, admin, &state) }); err != nil {
				return plan, fmt.Errorf("the control plane is not healthy after %s: %w", c.Args.Duration("wait"), err)
			}
		} else if c.Args.Bool("health") {
			_ = h.askHealth(ctx, admin, &state)
		}
	}
	text, _ := json.Marshal(state)
	result, err := value.FromJSON(string(text))
	plan.SetAll(result.Fields())
	return plan, err
}

// readFiles returns the login of admin.conf.
func (h host) readFiles(ctx context.Context, state *kubeadm.ControlPlane) (admin kubeadm.Login, err error) {
	state.Address = h.pods[apiServer].Address()
	for name, pod := range h.pods {
		state.Versions[name] = pod.Version()
	}
	if pod := h.pods["etcd"]; pod != nil {
		state.Etcd = pod.Member()
	}
	note := func(name, file string, certificateIn func([]byte) ([]byte, error)) error {
		text, err := h.optional(ctx, file)
		if text == nil || err != nil {
			return err
		}
		text, errLogin := certificateIn(text)
		certificate, err := kubeadm.ParseCertificate(name, text)
		if err := cmp.Or(errLogin, err); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		state.Certificates = append(state.Certificates, certificate)
		if certificate.IsDue(state.Time, h.Args.Duration("renew_after")) {
			state.CertificatesDue = append(state.CertificatesDue, name)
		}
		return nil
	}
	for _, name := range kubeadm.LoginFiles() {
		err = cmp.Or(err, note(name, h.config(name), func(text []byte) ([]byte, error) {
			login, err := kubeadm.ParseLogin(text)
			if name == "admin.conf" {
				admin, state.Server = login, login.Server
			}
			return login.Certificate, err
		}))
	}
	for _, name := range kubeadm.CertificateFiles() {
		err = cmp.Or(err, note(name, h.pki(name+".crt"), func(text []byte) ([]byte, error) { return text, nil }))
	}
	return admin, err
}

// askHealth notes the problems, and returns them too.
func (h host) askHealth(ctx context.Context, admin kubeadm.Login, state *kubeadm.ControlPlane) error {
	state.Problems = []string{}
	err := h.askAPIServer(ctx, admin, state.Address)
	state.Ready = err == nil
	if err != nil {
		state.Problems = append(state.Problems, fmt.Sprintf("the API server of %s is not ready: %v", h.Hostname, err))
	}
	client, err := h.etcd(ctx)
	if err == nil {
		state.EtcdMembers, err = client.Members(ctx)
	}
	if err != nil {
		state.Problems = append(state.Problems, fmt.Sprintf("%s cannot list etcd's members: %v", h.Hostname, err))
	}
	for _, member := range state.EtcdMembers {
		if !member.Healthy {
			state.Problems = append(state.Problems, fmt.Sprintf("etcd's member %s is not healthy: %s", member.Label(), member.Problem))
		}
	}
	if len(state.Problems) > 0 {
		return errors.New(strings.Join(state.Problems, "; "))
	}
	return nil
}

// askAPIServer asks this host's own server, since the cluster's endpoint may lead to another.
func (h host) askAPIServer(ctx context.Context, admin kubeadm.Login, address string) error {
	client, err := h.client(admin, "kubernetes")
	if err != nil {
		return fmt.Errorf("%s: %w", h.config("admin.conf"), err)
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+"/readyz", nil)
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

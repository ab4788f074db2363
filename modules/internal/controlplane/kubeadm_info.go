package controlplane

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func infoModule() *module.Module {
	return &module.Module{
		Name:    "kubeadm_info",
		Summary: "Reads a control-plane host's versions and certificates, and asks its servers and each member of etcd for their health.",
		Args: hostArgs(
			module.Flag("health", true, "Ask the servers. Without it, only files are read."),
			module.Flag("other_hosts", true, "Ask the endpoint and the other hosts' members of etcd too. A dead one costs three seconds."),
			module.Duration("wait", "Wait this long for all to be healthy, and fail if they are not. A check does not wait."),
			module.Duration("renew_after", "The age from which a certificate is listed in certificates_due.").WithDefault("24h")),
		Results: []string{
			"exists", "versions", "address", "server", "server_answers", "ready", "problems", "etcd", "etcd_members",
			"certificates", "certificates_due", "time",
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
		if err := h.describe(ctx, c, waits, &state); err != nil {
			return plan, err
		}
	}
	text, _ := json.Marshal(state)
	result, err := value.FromJSON(string(text))
	plan.SetAll(result.Fields())
	return plan, err
}

// describe fills in the state of a control plane that exists, and with waits, only once it is healthy.
func (h host) describe(ctx context.Context, c *module.Call, waits bool, state *kubeadm.ControlPlane) error {
	admin, err := h.readFiles(ctx, state)
	if err != nil {
		return err
	}
	askHealth := func() error { return h.askHealth(ctx, admin, state) }
	if !waits {
		if c.Args.Bool("health") {
			_ = askHealth()
		}
		return nil
	}
	if err := h.keepTrying(ctx, c.Args.Duration("wait"), askHealth); err != nil {
		return fmt.Errorf("the control plane is not healthy after %s: %w", c.Args.Duration("wait"), err)
	}
	return nil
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

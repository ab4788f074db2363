package controlplane

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
)

const apiServer = "kube-apiserver"

// dialTimeout is how long another host of the cluster may take to accept a connection. A dead one would be waited for much longer.
const dialTimeout = 3 * time.Second

// stoppedPods is the folder, in config_dir, where restore-etcd.hcl keeps the manifests while the control plane is down.
const stoppedPods = "runner-stopped"

// host is the task's host, with the static pods that it has.
type host struct {
	*module.Call
	pods map[string]*kubeadm.StaticPod
}

func readHost(ctx context.Context, c *module.Call) (host, error) {
	h := host{c, map[string]*kubeadm.StaticPod{}}
	for _, name := range []string{"etcd", apiServer, "kube-controller-manager", "kube-scheduler"} {
		for _, dir := range []string{h.config(stoppedPods), cmp.Or(c.Args.String("manifest_dir"), h.config("manifests"))} {
			file := path.Join(dir, name+".yaml")
			text, err := h.optional(ctx, file)
			if err != nil {
				return h, err
			}
			if text == nil {
				continue
			}
			h.pods[name], err = kubeadm.ParseStaticPod(text)
			if err != nil {
				return h, fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return h, nil
}

// readControlPlane is readHost for a host that must have an API server.
func readControlPlane(ctx context.Context, c *module.Call) (host, error) {
	h, err := readHost(ctx, c)
	if err == nil && h.pods[apiServer] == nil {
		err = module.Missingf("%s has no static pod %s.yaml, so kubeadm runs no control plane there", c.Hostname, apiServer)
	}
	return h, err
}

func (h host) config(name string) string { return path.Join(h.Args.String("config_dir"), name) }
func (h host) flag(name string) string   { return h.pods[apiServer].Flags[name] }
func (h host) pki(name string) string    { return path.Join(path.Dir(h.flag("client-ca-file")), name) }

// optional returns nil for a file that is not there.
func (h host) optional(ctx context.Context, file string) ([]byte, error) {
	text, err := h.Host.ReadPrivileged(ctx, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return append([]byte{}, text...), nil
}

func (h host) dial(ctx context.Context, network, address string) (net.Conn, error) {
	limited, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := h.Host.Dial(limited, network, address)
	switch {
	case errors.Is(err, transport.ErrNotTried):
		// The time went into the way to the host, which says nothing about the address.
		return h.Host.Dial(ctx, network, address)
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf("no connection within %s", dialTimeout)
	}
	return conn, err
}

func (h host) client(login kubeadm.Login, serverName string) (*http.Client, error) {
	pair, err := tls.X509KeyPair(login.Certificate, login.Key)
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(login.CA)
	return &http.Client{Transport: &http.Transport{
		DialContext: h.dial, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{RootCAs: authorities, Certificates: []tls.Certificate{pair}, ServerName: serverName},
	}}, err
}

// etcd logs in as the API server does, so it also reaches an etcd that is not kubeadm's own.
func (h host) etcd(ctx context.Context) (*etcd.Client, error) {
	var login kubeadm.Login
	for flag, into := range map[string]*[]byte{"etcd-cafile": &login.CA, "etcd-certfile": &login.Certificate, "etcd-keyfile": &login.Key} {
		var err error
		if h.flag(flag) == "" {
			return nil, fmt.Errorf("the API server of %s has no --%s, so its way to etcd is not known", h.Hostname, flag)
		}
		*into, err = h.Host.ReadPrivileged(ctx, h.flag(flag))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", h.flag(flag), err)
		}
	}
	client, err := h.client(login, "")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h.flag("etcd-certfile"), err)
	}
	endpoints := strings.Split(h.flag("etcd-servers"), ",")
	return &etcd.Client{HTTP: client, Endpoints: slices.DeleteFunc(endpoints, func(url string) bool { return url == "" })}, nil
}

// keepTrying tries at least once, and says meanwhile what it is waiting for.
func (h host) keepTrying(ctx context.Context, limit time.Duration, try func() error) error {
	end := time.Now().Add(limit)
	for delay := 100 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		err := try()
		if err == nil || !time.Now().Before(end) {
			return err
		}
		h.Env.Progress("waiting: " + err.Error())
		if err := pause.For(ctx, delay); err != nil {
			return err
		}
	}
}

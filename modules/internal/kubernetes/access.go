package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

// withAccess adds what the arguments say of the way to the cluster. The files that they name are on the task's host.
func withAccess(ctx context.Context, c *module.Call, s selection) (_ selection, err error) {
	pem := func(arg, variable string) string {
		name := setting(c, arg, variable)
		if name == "" {
			return ""
		}
		data, errRead := readOnHost(ctx, c, name)
		err = cmp.Or(err, errRead)
		return string(data)
	}
	verify, errVerify := value.String(cmp.Or(setting(c, "validate_certs", "K8S_AUTH_VERIFY_SSL"), "true")).ToBool()
	s.access = client.Access{
		Server: setting(c, "host", "K8S_AUTH_HOST"), Token: setting(c, "api_key", "K8S_AUTH_API_KEY"), SkipVerify: !verify,
		Username: setting(c, "username", "K8S_AUTH_USERNAME"), Password: setting(c, "password", "K8S_AUTH_PASSWORD"),
		Authority: pem("ca_cert", "K8S_AUTH_SSL_CA_CERT"), Certificate: pem("client_cert", "K8S_AUTH_CERT_FILE"),
		Key: pem("client_key", "K8S_AUTH_KEY_FILE"), ActAs: setting(c, "impersonate_user", "K8S_AUTH_IMPERSONATE_USER"),
		ActAsGroups: strings.Join(c.Args.Strings("impersonate_groups"), "\n"),
	}
	if s.access.ActAsGroups != "" && s.access.ActAs == "" {
		err = errors.New("impersonate_groups goes with impersonate_user")
	}
	if c.Args["kubeconfig"].IsMap() {
		s.file, s.text = "", c.Args.String("kubeconfig")
	} else if s.host == "" && strings.HasPrefix(s.file, "~") {
		s.file, _ = c.Host.Expand(ctx, s.file) // A name that stays as it is fails when it is read.
	}
	return s, cmp.Or(err, errVerify)
}

func readOnHost(ctx context.Context, c *module.Call, name string) ([]byte, error) {
	at, err := fileplan.RegularFile(ctx, c, name)
	if err != nil {
		return nil, err
	}
	found, err := c.Host.Look(ctx, module.Read(at.Path))
	return found.Output, err
}

func configure(ctx context.Context, c *module.Call, s selection) (config *client.Config, err error) {
	if s.text != "" {
		config, err = client.EmbeddedConfig([]byte(s.text), s.context, "the argument kubeconfig",
			func(file string) ([]byte, error) { return readOnHost(ctx, c, file) })
	} else if !s.access.StandsAlone() || c.Args.Has("kubeconfig") {
		config, err = loadConfig(ctx, c, s)
	}
	if err != nil || s.access == (client.Access{}) {
		return config, err
	}
	return s.access.Over(config), nil
}

func loadConfig(ctx context.Context, c *module.Call, s selection) (*client.Config, error) {
	if s.host == "" {
		if !fileplan.StartsAsVault(func() (io.ReadCloser, error) { return os.Open(s.file) }) {
			return client.LocalConfig(s.file, s.context)
		}
		plain, err := c.Env.ReadFile(s.file)
		if err != nil {
			return nil, err
		}
		return client.EmbeddedConfig(plain, s.context, s.file, os.ReadFile)
	}
	places := []string{"/etc/kubernetes/admin.conf", "~/.kube/config", "/etc/rancher/k3s/k3s.yaml"}
	if s.file != "" {
		places = []string{s.file}
	}
	for _, place := range places {
		name, err := c.Host.Expand(ctx, place)
		var data []byte
		if err == nil {
			data, err = c.Host.ReadPrivileged(ctx, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return client.EmbeddedConfig(data, s.context, name+" on "+s.host, func(file string) ([]byte, error) {
			if !path.IsAbs(file) {
				file = fileplan.Child(fileplan.ParentOf(name), file)
			}
			return c.Host.ReadPrivileged(ctx, file)
		})
	}
	return nil, fmt.Errorf("%w on %s: %w", client.ErrNoKubeconfig, s.host,
		module.Missingf("none of %s exists. Give --kubeconfig, or set the variable kubeconfig", strings.Join(places, ", ")))
}

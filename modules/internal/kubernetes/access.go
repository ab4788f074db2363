package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

// setting is an argument or, as in Ansible, the variable of the task's environment that stands for it.
func setting(c *module.Call, arg string, variables ...string) string {
	text := c.Args.String(arg)
	for i := 0; c.Ansible && c.Host != nil && i < len(variables); i++ {
		text = cmp.Or(text, c.Host.Environment()[variables[i]])
	}
	return text
}

// selectAsAnsible looks for the kubeconfig on the task's host. The variable kubeconfig is a playbook's own there, and means nothing.
func selectAsAnsible(c *module.Call) selection {
	flagFile, flagContext := c.Env.Cluster()
	s := selection{file: setting(c, "kubeconfig", "K8S_AUTH_KUBECONFIG", "KUBECONFIG"), context: setting(c, "context", "K8S_AUTH_CONTEXT")}
	if s.file == "" {
		s.context = cmp.Or(s.context, flagContext)
		if flagFile != "" {
			return selection{file: flagFile, context: s.context}
		}
	}
	if !c.Env.IsLocal() {
		s.host, s.file = c.Hostname, cmp.Or(s.file, "~/.kube/config")
	} else if found, err := c.Env.FindFile(s.file); s.file != "" && err == nil {
		s.file = found
	}
	return s
}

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
	s.access = kube.Access{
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

func configure(ctx context.Context, c *module.Call, s selection) (config *kube.Config, err error) {
	if s.text != "" {
		config, err = kube.EmbeddedConfig([]byte(s.text), s.context, "the argument kubeconfig",
			func(file string) ([]byte, error) { return readOnHost(ctx, c, file) })
	} else if !s.access.StandsAlone() || c.Args.Has("kubeconfig") {
		config, err = loadConfig(ctx, c, s)
	}
	if err != nil || s.access == (kube.Access{}) {
		return config, err
	}
	return s.access.Over(config), nil
}

package client

import (
	"cmp"
	"strings"

	"k8s.io/client-go/rest"
)

// Access is what a task says of its way to a cluster, besides a kubeconfig or in place of one. The certificates are in PEM.
type Access struct {
	Server, Token, Username, Password string
	Authority, Certificate, Key       string
	// ActAsGroups has a line for each.
	ActAs, ActAsGroups string
	SkipVerify         bool
}

// StandsAlone reports whether it needs no kubeconfig.
func (a Access) StandsAlone() bool { return a.Server != "" && a.Token+a.Username+a.Certificate != "" }

// Over returns a configuration with the task's settings in place of its own. With StandsAlone, that may be nil.
func (a Access) Over(base *Config) *Config {
	c := Config{rest: &rest.Config{}, origin: "the task's own arguments"}
	if base != nil {
		c = Config{rest.CopyConfig(base.rest), base.namespace, base.origin}
	}
	r := c.rest
	r.Host = cmp.Or(a.Server, r.Host)
	r.Username = cmp.Or(a.Username, r.Username)
	r.Password = cmp.Or(a.Password, r.Password)
	if a.Token != "" {
		r.BearerToken, r.BearerTokenFile = a.Token, ""
	}
	if a.Certificate != "" {
		r.CertData, r.KeyData, r.CertFile, r.KeyFile = []byte(a.Certificate), []byte(cmp.Or(a.Key, a.Certificate)), "", ""
	}
	if a.SkipVerify {
		r.Insecure, r.CAData, r.CAFile = true, nil, ""
	} else if a.Authority != "" {
		r.CAData, r.CAFile = []byte(a.Authority), ""
	}
	if a.ActAs != "" {
		r.Impersonate = rest.ImpersonationConfig{UserName: a.ActAs,
			Groups: strings.FieldsFunc(a.ActAsGroups, func(r rune) bool { return r == '\n' })}
	}
	return &c
}

package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// tlsConfig has no RootCAs unless the task names its own.
func tlsConfig(ctx context.Context, c *module.Call) (*tls.Config, error) {
	pem := map[string][]byte{}
	for _, name := range []string{"ca_path", "client_cert", "client_key"} {
		if !c.Args.Has(name) {
			continue
		}
		text, err := fileplan.ReadFile(ctx, c, c.Args.String(name))
		if err != nil {
			return nil, err
		}
		pem[name] = []byte(text)
	}
	config := &tls.Config{InsecureSkipVerify: isOff(c.Args, "validate_certs")} // Only when the task asks.
	if c.Args.Has("ca_path") {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem["ca_path"]) {
			return nil, fmt.Errorf("%s holds no certificate", c.Args.String("ca_path"))
		}
	}
	if c.Args.Has("client_cert") {
		pair, err := tls.X509KeyPair(pem["client_cert"], append(pem["client_key"], pem["client_cert"]...))
		if err != nil {
			return nil, fmt.Errorf("client_cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// hostAuthorities returns the certificate authorities that the host trusts. The control machine's count only if it is the host.
func hostAuthorities(ctx context.Context, c *module.Call) (*x509.CertPool, error) {
	pem, err := c.Ask(ctx, transport.AuthoritiesProbe(c.Host.Environment()))
	if err != nil {
		return nil, fmt.Errorf("cannot read the host's certificate authorities: %w", err)
	}
	isLocal := c.Env.IsLocal()
	pool := x509.NewCertPool()
	if isLocal {
		pool, err = x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
	}
	hasSome := pool.AppendCertsFromPEM([]byte(pem))
	if !hasSome && !isLocal {
		return nil, module.Missing("the host trusts no certificate authority. Install its package ca-certificates, or give ca_path")
	}
	return pool, nil
}

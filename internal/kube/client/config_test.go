package client

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bytes"

	"github.com/runner/runner/internal/kube"
)

func idToken(expires time.Time) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, expires.Unix())) + ".signature"
}

func TestAnExpiredOIDCTokenIsRenewedAndSaved(t *testing.T) {
	expired, renewed := idToken(time.Now().Add(-time.Hour)), idToken(time.Now().Add(time.Hour))
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("refresh_token") == "first" {
			fmt.Fprintf(w, `{"access_token": "unused", "id_token": %q, "refresh_token": "second"}`, renewed)
		} else {
			fmt.Fprintf(w, `{"token_endpoint": "http://%s/token"}`, r.Host)
		}
	}))
	defer issuer.Close()
	bearers := make(chan string, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bearers <- r.Header.Get("Authorization")
		http.NotFound(w, r)
	}))
	defer server.Close()
	text := fmt.Appendf(nil, `{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}],
  users: [{name: u, user: {auth-provider: {name: oidc,
    config: {idp-issuer-url: %q, client-id: k, id-token: %s, refresh-token: first}}}}]}`,
		server.URL, issuer.URL, expired)
	file := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(file, text, 0o600))

	config, err := LocalConfig(file, "")
	require.NoError(t, err)
	require.Subset(t, config.Credentials(), []string{expired, "first"})
	session := NewSession()
	defer session.Close()
	cluster, err := session.Connect(nil, config, nil)
	require.NoError(t, err)
	_, err = (&Client{Cluster: cluster}).Get(t.Context(), kube.Ref{APIVersion: "v1", Kind: "Node", Name: "a"})
	require.NoError(t, err)
	require.Equal(t, "Bearer "+renewed, <-bearers)
	saved, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(saved), "refresh-token: second")

	// A task logs in as somebody else, with the same issuer.
	another := idToken(time.Now().Add(2 * time.Hour))
	require.NoError(t, os.WriteFile(file, bytes.Replace(saved, []byte(renewed), []byte(another), 1), 0o600))
	config, err = LocalConfig(file, "")
	require.NoError(t, err)
	again, err := session.Connect(nil, config, nil)
	require.NoError(t, err)
	require.Same(t, cluster, again)
	require.Error(t, again.REST().Get().AbsPath("/none").Do(t.Context()).Error())
	require.Equal(t, "Bearer "+another, <-bearers)

	_, err = EmbeddedConfig(text, "", "a host", os.ReadFile)
	require.ErrorContains(t, err, "the auth provider oidc")
}

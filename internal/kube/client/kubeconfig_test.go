package client

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"
)

func withUser(user string) []byte {
	return []byte("{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}], " +
		"clusters: [{name: c, cluster: {server: 'https://c.example'}}], users: [{name: u, user: {" + user + "}}]}")
}

func readToken(name string) ([]byte, error) {
	if name != "token" {
		return nil, fs.ErrNotExist
	}
	return []byte("from-file\n"), nil
}

func TestFilesAreTakenIn(t *testing.T) {
	for user, want := range map[string]string{"token: given": "given", "tokenFile: token": "from-file"} {
		config, changed, err := loadContext(withUser(user), "", readToken)
		require.NoError(t, err)
		require.Equal(t, want, config.AuthInfos["u"].Token)
		require.Empty(t, config.AuthInfos["u"].TokenFile)
		require.Equal(t, want == "from-file", changed)
	}
}

func TestWhatCannotStandAlone(t *testing.T) {
	for user, want := range map[string]string{
		"exec: {command: login}":      "through a program",
		"auth-provider: {name: oidc}": "the auth provider oidc",
		"client-key: missing":         "does not exist",
		"token: [canary":              "not a valid kubeconfig",
	} {
		_, _, err := loadContext(withUser(user), "", readToken)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "canary")
	}
	_, _, err := loadContext(withUser("token: a"), "other", readToken)
	require.ErrorContains(t, err, "other")
}

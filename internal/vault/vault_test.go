package vault

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzOpen(f *testing.F) {
	keyring := &Keyring{Passwords: []Password{{Label: "prod", Text: "pw"}}}
	envelope, err := encrypt([]byte("plain"), keyring.Passwords[0])
	require.NoError(f, err)
	f.Add(envelope)
	f.Add(bytes.ReplaceAll(envelope, []byte("\n"), []byte("\r\n  ")))
	f.Add(envelope[:len(envelope)-5])
	f.Fuzz(func(t *testing.T, data []byte) {
		if plain, _, err := keyring.Open(data); err == nil {
			require.Equal(t, "plain", string(plain))
		}
	})
}

package source

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// prefixVault takes a file that starts with "locked:" for encrypted.
type prefixVault struct{}

func (prefixVault) IsEncrypted(data []byte) bool { return bytes.HasPrefix(data, []byte("locked:")) }
func (prefixVault) Decrypt(data []byte) ([]byte, error) {
	return bytes.TrimPrefix(data, []byte("locked:")), nil
}

func TestReadingGivesWhatAFileSaysNow(t *testing.T) {
	name, files := filepath.Join(t.TempDir(), "f"), NewFiles(nil)
	var secrets []string
	files.Vault, files.OnSecret = prefixVault{}, func(text string) { secrets = append(secrets, text) }
	for _, c := range []struct{ stored, read, text string }{
		{"one\r\n", "one\r\n", "one\n"}, {"\ufefftwo", "\ufefftwo", "two"}, {"\ufefflocked:three", "three", "three"},
	} {
		require.NoError(t, os.WriteFile(name, []byte(c.stored), 0o600))
		read, errRead := files.Read(name)
		text, errText := files.Text(name)
		assert.Equal(t, []any{c.read, c.text, nil, nil}, []any{string(read), string(text), errRead, errText})
	}
	assert.Equal(t, []string{"three"}, secrets)
	assert.NotContains(t, files.Describe(Errorf(Line(name, 1), "Wrong", ""), func(text string) string { return text }), "three")
}

func TestACheckReadsWhatItWouldHaveWritten(t *testing.T) {
	dir, files := t.TempDir(), NewFiles(nil)
	files.SetPending(filepath.Join(dir, "known"), []byte("new"))
	files.SetPending(filepath.Join(dir, "unknown"), nil)
	found, err := files.Find([]string{dir}, "known")
	require.NoError(t, err)
	data, err := files.Read(found)
	assert.Equal(t, []any{"new", nil}, []any{string(data), err})
	_, err = files.Read(filepath.Join(dir, "unknown"))
	assert.ErrorIs(t, err, ErrPending)
}

package etcd

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func snapshot() []byte {
	data := bytes.Repeat([]byte("page"), 1024)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// archive takes each name and then its content.
func archive(t *testing.T, entries ...string) io.Reader {
	var file bytes.Buffer
	zipped := gzip.NewWriter(&file)
	w := tar.NewWriter(zipped)
	for i := 0; i < len(entries); i += 2 {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: entries[i], Size: int64(len(entries[i+1]))}))
		_, err := io.WriteString(w, entries[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	require.NoError(t, zipped.Close())
	return &file
}

func TestFormats(t *testing.T) {
	const version1 = `{"version": 1, "created": "2026-01-02T03:04:05Z", "host": "a", "kubernetes_version": "v1.34.3", "revision": 7}`
	var data bytes.Buffer
	b, err := read(archive(t, "backup.json", version1, "pki/ca.crt", "ca", "snapshot.db", string(snapshot())), &data)
	require.NoError(t, err)
	assert.Equal(t, []any{"v1.34.3", 2026, "ca", snapshot()},
		[]any{b.KubernetesVersion, b.Created.Year(), string(b.Keys["pki/ca.crt"]), data.Bytes()})

	for want, file := range map[string]io.Reader{
		"Use a newer runner": archive(t, "backup.json", `{"version": 2, "created": 5}`),
		"did not write it":   bytes.NewReader(snapshot()),
		"has no snapshot":    archive(t, "backup.json", version1),
		"etcd's checksum":    archive(t, "backup.json", version1, "snapshot.db", "P"+string(snapshot()[1:])),
	} {
		_, err := read(file, io.Discard)
		assert.ErrorContains(t, err, want)
	}
}

func TestNoDamageGoesUnseen(t *testing.T) {
	name := filepath.Join(t.TempDir(), "backup")
	b := Backup{Keys: map[string][]byte{"pki/sa.key": []byte("key")}}
	require.ErrorContains(t, b.Write(name, section(snapshot()[:4096])), "not whole")
	require.NoFileExists(t, name)
	require.NoError(t, b.Write(name, section(snapshot())))
	whole, err := os.ReadFile(name)
	require.NoError(t, err)
	for i := range whole {
		_, err := read(bytes.NewReader(whole[:i]), io.Discard)
		require.Error(t, err, "cut at %d", i)
		flipped := bytes.Clone(whole)
		flipped[i] ^= 4
		if got, err := read(bytes.NewReader(flipped), io.Discard); err == nil {
			require.Equal(t, b.Keys, got.Keys, "flipped at %d", i)
		}
	}
}

func TestCheckKeys(t *testing.T) {
	keys := func(ca, encryption string) map[string][]byte {
		return map[string][]byte{"pki/ca.crt": []byte(ca), "pki/sa.pub": []byte("sa"), Encryption: []byte(encryption)}
	}
	b := Backup{Keys: keys("ca", `keys: [{name: a, "secret": "b2xk"}]`)}
	assert.NoError(t, b.CheckKeys(keys("ca\n", "- secret: bmV3\n- secret: b2xk\n")))
	assert.ErrorContains(t, b.CheckKeys(keys("ca", "- secret: bmV3\n")), "a key that this host's API server lacks")
	assert.ErrorContains(t, b.CheckKeys(keys("other", "secret: b2xk")), "another cluster")
}

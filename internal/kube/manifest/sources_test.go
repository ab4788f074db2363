package manifest

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// disk stands for a vault with the prefix "sealed:", and for one without a password with "locked".
type disk struct{}

func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (disk) Read(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if string(data) == "locked" {
		return nil, errors.New("no password")
	}
	return bytes.TrimPrefix(data, []byte("sealed:")), err
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func TestReadingAFolder(t *testing.T) {
	dir := folder(t, map[string]string{"b.yml": "sealed:b", "a/z.JSON": "a", "~.yaml": "c", "README.md": "no", ".git/x.yaml": "no"})
	texts, err := Read(disk{}, dir)
	require.NoError(t, err)
	require.Equal(t, []Text{{dir + "/a/z.JSON", []byte("a")}, {dir + "/b.yml", []byte("b")}, {dir + "/~.yaml", []byte("c")}}, texts)

	for want, name := range map[string]string{"holds no .yaml": "README.md", "with kustomize instead": "base/kustomization.yaml"} {
		_, err = Read(disk{}, folder(t, map[string]string{name: ""}))
		require.ErrorContains(t, err, want)
	}
	require.NoError(t, os.Symlink(".", dir+"/loop"))
	_, err = Read(disk{}, dir)
	require.ErrorContains(t, err, "symbolic links")
}

func TestKustomizing(t *testing.T) {
	build := func(password, more string) (Text, error) {
		return new(Kustomizer).Build(disk{}, folder(t, map[string]string{
			"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}",
			"site/kustomization.yaml": "resources: [../base]\nnamePrefix: site-\nsecretGenerator: [{name: s, files: [password]}]\n" + more,
			"site/password":           password,
		})+"/site")
	}
	text, err := build("sealed:abc", "")
	require.NoError(t, err)
	require.Contains(t, string(text.Data), `"name":"site-a"`)
	require.Contains(t, string(text.Data), `"password":"YWJj"`)
	_, err = build("locked", "")
	require.ErrorContains(t, err, "no password")
	_, err = build("", "patches: [{path: ../base/a.yaml}]")
	require.ErrorContains(t, err, "is not in or below")
}

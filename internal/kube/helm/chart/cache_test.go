package chart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyPinnedChartsAreCached(t *testing.T) {
	const repository = "https://charts.test"
	archive := []byte("archive")
	for s, pinned := range map[Source]bool{
		{Ref: "a", Repository: repository, Version: "1.2.3"}:                true,
		{Ref: "a", Repository: repository, Version: "v1.2.3-rc.1"}:          true,
		{Ref: "a", Repository: repository, Version: "1.2"}:                  false,
		{Ref: "a", Repository: repository}:                                  false,
		{Ref: "oci://charts.test:5000/a"}:                                   false,
		{Ref: "oci://charts.test:5000/a:latest"}:                            false,
		{Ref: "oci://charts.test:5000/a:1.2.3_4"}:                           true,
		{Ref: "oci://charts.test/a@sha256:00"}:                              true,
		{Ref: repository + "/a.tgz"}:                                        false,
		{Ref: repository + "/a.tgz", Checksum: "sha256:" + digest(archive)}: true,
		{Ref: "a.tgz", Version: "1.2.3"}:                                    false,
	} {
		cache := Cache{Dir: t.TempDir()}
		cache.put(s, archive)
		require.Equal(t, pinned, cache.get(s) != nil, "%+v", s)
	}
}

func TestDamagedArchiveIsNotUsed(t *testing.T) {
	s, cache := Source{Ref: "oci://charts.test/a", Version: "1.0.0"}, Cache{Dir: t.TempDir(), ReadOnly: true}
	cache.put(s, []byte("archive"))
	require.NoDirExists(t, cache.folder(s))
	cache.ReadOnly = false
	cache.put(s, []byte("archive"))
	require.NoError(t, os.Truncate(filepath.Join(cache.folder(s), digest(cache.get(s))+".tgz"), 3))
	require.Nil(t, cache.get(s))
}

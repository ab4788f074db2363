package chart

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/runner/runner/internal/source/download"
)

// Cache keeps the archives of pinned charts. Each is named after its digest, so that a damaged one is fetched again.
type Cache struct {
	// Dir is empty for no cache.
	Dir      string
	ReadOnly bool
}

// UserCache is the cache of this machine's user.
func UserCache() Cache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return Cache{}
	}
	return Cache{Dir: filepath.Join(dir, "runner", "charts", "v1")}
}

// isExact tells one version from a range; "1.2" is a range.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// folder is empty for a source that may mean another archive tomorrow.
func (c Cache) folder(s Source) string {
	pinned := s.Checksum != "" || isExact(s.Version)
	if isOCI(s.Ref) {
		_, tag, manifest := splitOCI(s.Ref)
		pinned = pinned || manifest != "" || isExact(versionOfTag(tag))
	}
	if c.Dir == "" || s.IsLocal() || !pinned {
		return ""
	}
	return filepath.Join(c.Dir, digest([]byte(strings.TrimRight(s.Repository, "/") + "\n" + s.Ref + "\n" + s.Version))[:32])
}

func (c Cache) get(s Source) []byte {
	dir := c.folder(s)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		isWhole := err == nil && entry.Name() == digest(data)+".tgz"
		if isWhole && download.Verify(data, s.Ref, s.Checksum) == nil {
			return data
		}
	}
	return nil
}

// put may fail, as in a read-only container: the chart is then fetched again next time.
func (c Cache) put(s Source, archive []byte) {
	dir := c.folder(s)
	if dir == "" || c.ReadOnly {
		return
	}
	if os.RemoveAll(dir) == nil && os.MkdirAll(dir, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(dir, digest(archive)+".tgz"), archive, 0o600)
	}
}

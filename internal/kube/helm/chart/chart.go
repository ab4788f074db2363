// Package chart finds, caches and renders Helm charts, with Helm's own loader and template engine.
// It knows nothing of releases, and reaches a cluster only through the function that answers lookup.
package chart

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/source/download"
)

// Source says where a chart is, and how to get it.
type Source struct {
	// Ref is a path, a name in Repository, the URL of an archive, or oci://….
	Ref, Repository string
	// Version is one version or a range. Without it, the newest that is no pre-release is taken.
	Version string
	// Checksum, if set, is "sha256:" and the archive's digest.
	Checksum string
	// UpdateDependencies passes over a folder's Chart.lock and charts/.
	UpdateDependencies bool
	Access
	Cache Cache
}

// Chart is a loaded chart with its dependencies. It is never changed, so hosts can share it.
type Chart struct {
	loaded *helmchart.Chart
	// Digest covers all of its content.
	Digest string
}

// FileNames lists the files that it was loaded from.
func (c *Chart) FileNames() (names []string) {
	for _, file := range c.loaded.Raw {
		names = append(names, file.Name)
	}
	return names
}

func (c *Chart) String() string { return c.loaded.Name() + " " + c.loaded.Metadata.Version }

// IsLocal reports whether Ref is a path.
func (s Source) IsLocal() bool { return s.Repository == "" && !source.IsURL(s.Ref) && !isOCI(s.Ref) }

func isOCI(ref string) bool { return strings.HasPrefix(ref, "oci://") }

// Load gets the chart, and the dependencies that it does not bring along.
func Load(ctx context.Context, s Source) (*Chart, error) {
	loaded, err := s.load(ctx, 0)
	if errors.Is(err, download.ErrNoCertificate) {
		return nil, errors.New("chart_ca_cert holds no certificate in PEM form")
	}
	if err != nil {
		return nil, err
	}
	if version := loaded.Metadata.APIVersion; version != helmchart.APIVersionV1 && version != helmchart.APIVersionV2 {
		return nil, fmt.Errorf("the chart %s has apiVersion %s; runner reads v1 and v2", loaded.Name(), version)
	}
	if loaded.Metadata.Type == "library" {
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed", loaded.Name())
	}
	sum := sha256.New()
	writeContent(sum, loaded)
	return &Chart{loaded, fmt.Sprintf("%x", sum.Sum(nil))}, nil
}

func writeContent(out io.Writer, c *helmchart.Chart) {
	_ = json.NewEncoder(out).Encode([]any{c.Metadata, c.Values, c.Schema})
	for _, file := range slices.Concat(c.Templates, c.Files) {
		_, _ = fmt.Fprintf(out, "%q %d\n", file.Name, len(file.Data))
		_, _ = out.Write(file.Data)
	}
	byName := func(a, b *helmchart.Chart) int {
		return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(a.Metadata.Version, b.Metadata.Version))
	}
	for _, dependency := range slices.SortedFunc(slices.Values(c.Dependencies()), byName) {
		writeContent(out, dependency)
	}
}

func (s Source) load(ctx context.Context, depth int) (loaded *helmchart.Chart, err error) {
	if info, statErr := os.Stat(s.Ref); s.IsLocal() && statErr == nil && info.IsDir() {
		loaded, err = s.loadFolder(ctx, depth)
	} else {
		loaded, err = s.loadArchive(ctx)
	}
	if err == nil && !matches(s.Version, loaded.Metadata.Version) {
		err = fmt.Errorf("the chart %s has version %s, not %s", source.Redacted(s.Ref), loaded.Metadata.Version, s.Version)
	}
	return loaded, err
}

func matches(wanted, version string) bool {
	return wanted == "" || wanted == version || chartutil.IsCompatibleRange(wanted, version)
}

func (s Source) loadFolder(ctx context.Context, depth int) (*helmchart.Chart, error) {
	if s.Checksum != "" {
		return nil, fmt.Errorf("%s is a folder, and only an archive has a checksum", s.Ref)
	}
	if _, err := os.Stat(filepath.Join(s.Ref, "Chart.yaml")); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a chart: it has no Chart.yaml", s.Ref)
	}
	loaded, err := loader.LoadDir(s.Ref)
	if err != nil {
		return nil, fmt.Errorf("cannot load the chart %s: %w", s.Ref, err)
	}
	return loaded, s.addDependencies(ctx, loaded, depth)
}

func (s Source) loadArchive(ctx context.Context) (*helmchart.Chart, error) {
	data := s.Cache.get(s)
	cached := data != nil
	var err error
	switch {
	case cached:
	case s.IsLocal():
		data, err = os.ReadFile(s.Ref)
	case isOCI(s.Ref) || isOCI(s.Repository):
		data, err = s.pull(ctx)
	case source.IsURL(s.Ref):
		data, err = s.fetch(ctx, download.Request{URL: s.Ref, Exact: true}, s.Ref)
	default:
		data, err = s.fromRepository(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := download.Verify(data, "the chart "+source.Redacted(s.Ref), s.Checksum); err != nil {
		return nil, err
	}
	loaded, err := loader.LoadArchive(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is not a chart's archive: %w", source.Redacted(s.Ref), err)
	}
	if missing := missingDependencies(loaded); len(missing) > 0 {
		return nil, fmt.Errorf("the chart %s was packaged without its dependency %s", source.Redacted(s.Ref), missing[0].Name)
	}
	if !cached && matches(s.Version, loaded.Metadata.Version) {
		s.Cache.put(s, data)
	}
	return loaded, nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

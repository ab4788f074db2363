package chart

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/source/download"
)

// index is what runner needs of a repository's index.yaml. Helm's own reader would bring in its plugins.
type index struct {
	Entries map[string][]struct {
		Version, Digest string
		URLs            []string
	}
}

func (s Source) fetchIndex(ctx context.Context) (text []byte, found index, err error) {
	base, err := url.Parse(s.Repository)
	if err != nil || !source.IsURL(s.Repository) {
		return nil, found, fmt.Errorf("the repository of %s must be a URL that starts with https://, http:// or oci://", s.Ref)
	}
	indexURL := base.JoinPath("index.yaml")
	text, err = s.fetch(ctx, download.Request{URL: indexURL.String()}, s.Repository)
	if err != nil {
		return nil, found, err
	}
	if err := yaml.Unmarshal(text, &found); err != nil || found.Entries == nil {
		return nil, found, fmt.Errorf("%s is not the index of a chart repository", indexURL.Redacted())
	}
	return text, found, nil
}

// archiveURL resolves an address from the index. A relative one gets the repository's query, which may be a storage token.
func archiveURL(indexURL *url.URL, addresses []string) (*url.URL, error) {
	if len(addresses) == 0 {
		return nil, errors.New("there is none")
	}
	given, err := url.Parse(addresses[0])
	if err != nil {
		return nil, err
	}
	address := indexURL.ResolveReference(given)
	if given.Host == "" && indexURL.RawQuery != "" {
		address.RawQuery = indexURL.RawQuery
	}
	return address, nil
}

func (s Source) fromRepository(ctx context.Context) ([]byte, error) {
	_, found, err := s.fetchIndex(ctx)
	if err != nil {
		return nil, err
	}
	base, _ := url.Parse(s.Repository)
	indexURL := base.JoinPath("index.yaml")
	entries := found.Entries[s.Ref]
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s has no chart %q. %s", base.Redacted(), s.Ref, source.Suggest(s.Ref, slices.Sorted(maps.Keys(found.Entries))))
	}
	var versions []string
	for _, entry := range entries {
		versions = append(versions, entry.Version)
	}
	version, err := pickVersion(s.Version, versions)
	if err != nil {
		return nil, fmt.Errorf("the chart %s in %s: %w", s.Ref, base.Redacted(), err)
	}
	entry := entries[slices.Index(versions, version)]
	address, err := archiveURL(indexURL, entry.URLs)
	if err != nil {
		return nil, fmt.Errorf("%s gives no valid URL for %s %s", indexURL.Redacted(), s.Ref, version)
	}
	if isOCI(address.String()) {
		return Source{Ref: address.String(), Version: version, Access: s.accessTo(address.String())}.pull(ctx)
	}
	data, err := s.fetch(ctx, download.Request{URL: address.String(), Exact: true}, s.Repository)
	if want := strings.TrimPrefix(entry.Digest, "sha256:"); err == nil && want != "" && !strings.EqualFold(want, digest(data)) {
		return nil, fmt.Errorf("%s has the checksum sha256:%s, but the repository's index says sha256:%s", address.Redacted(), digest(data), want)
	}
	return data, err
}

// pickVersion returns the wanted version, or the newest in the wanted range.
func pickVersion(wanted string, versions []string) (string, error) {
	if wanted != "" && slices.Contains(versions, wanted) {
		return wanted, nil
	}
	if wanted == "" {
		wanted = "*"
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", fmt.Errorf("%q is neither a version nor a range of versions", wanted)
	}
	var known []*semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil {
			known = append(known, version)
		}
	}
	slices.SortStableFunc(known, func(a, b *semver.Version) int { return b.Compare(a) })
	newest := []string{}
	for _, version := range known {
		if constraint.Check(version) {
			return version.Original(), nil
		}
		newest = append(newest, version.Original())
	}
	if len(newest) == 0 {
		return "", fmt.Errorf("no version matches %q, since it has none", wanted)
	}
	return "", fmt.Errorf("no version matches %q. The newest are %s", wanted, strings.Join(newest[:min(len(newest), 5)], ", "))
}

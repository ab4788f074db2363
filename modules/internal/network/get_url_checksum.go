package network

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/modules/internal/web"
)

type wantedSum struct{ algorithm, digest string }

func wantedChecksum(ctx context.Context, c *module.Call, name string) (wantedSum, error) {
	match := checksumForm.FindStringSubmatch(c.Args.String("checksum"))
	if match == nil {
		return wantedSum{algorithm: "sha256"}, nil
	}
	if !source.IsURL(match[2]) {
		return wantedSum{match[1], strings.ToLower(match[2])}, nil
	}
	listing := source.Buffer{Limit: transport.MaxOutput}
	if _, err := web.Download(ctx, c, match[2], &listing); err != nil {
		return wantedSum{}, err
	}
	if digest := digestIn(string(listing.Bytes()), name); digest != "" {
		return wantedSum{match[1], digest}, nil
	}
	return wantedSum{}, fmt.Errorf("%s has no checksum for %s", source.Redacted(match[2]), name)
}

var (
	gnuChecksumLine = regexp.MustCompile(`^(?P<digest>[[:xdigit:]]{32,})(?:\s+\*?(?P<name>.+))?$`)
	bsdChecksumLine = regexp.MustCompile(`^[\w-]+ ?\((?P<name>.+)\) ?= ?(?P<digest>[[:xdigit:]]{32,})$`)
)

// digestIn prefers the line with exactly this name to one with a folder before it, or with no name.
func digestIn(listing, name string) (fallback string) {
	unescaped, _ := url.PathUnescape(name)
	for line := range strings.Lines(listing) {
		for _, form := range []*regexp.Regexp{gnuChecksumLine, bsdChecksumLine} {
			match := form.FindStringSubmatch(strings.TrimSpace(line))
			if match == nil {
				continue
			}
			listed, digest := path.Clean(match[form.SubexpIndex("name")]), strings.ToLower(match[form.SubexpIndex("digest")])
			if listed == name || listed == unescaped {
				return digest
			}
			if listed == "." || path.Base(listed) == name {
				fallback = cmp.Or(fallback, digest)
			}
		}
	}
	return fallback
}

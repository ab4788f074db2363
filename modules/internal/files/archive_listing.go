package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// listing is what a task takes from an archive. A host's cache keeps it without the files' content, under a name that is made
// from the archive's checksum. So it is never out of date, and it says nothing of what the host has.
type listing struct {
	// name is "" for one that is not to be kept.
	name    string
	entries []sourceEntry
	// spelt holds the entries as the archive spells them. handler is Ansible's name for the format.
	spelt   []string
	handler string
}

const (
	// minListedSize is that of an archive which is slower to unpack than its listing is to fetch.
	minListedSize = 1_000_000
	// maxStoredListing keeps the cache small. maxListingText is far more than that can hold.
	maxStoredListing = 1 << 20
	maxListingText   = 64 << 20
)

// selectionKey holds all that decides which entries are taken, and under which names.
func selectionKey(a module.Args) string {
	s, err := newSelection(a)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%q %q %q %d %q", s.include, s.exclude, a.Strings("extra_opts"), s.strip, s.topLevel)
}

// listingName has runner's version in it, since another may read an archive in another way.
func listingName(a module.Args, sum string, size int64) string {
	if size < minListedSize || sum == "" {
		return ""
	}
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", version, sum, selectionKey(a))))
}

// cachingHost is what the engine's Host offers besides.
type cachingHost interface {
	Remember(ctx context.Context, name, text string) error
}

// recallListing returns nil if the host has none, or a damaged one.
func recallListing(ctx context.Context, c *module.Call, packed *archive) (*listing, error) {
	if packed.name == "" {
		return nil, nil
	}
	found, err := c.Host.Look(ctx, transport.RecallProbe(packed.name))
	if transport.IsUnreachable(err) {
		return nil, err
	}
	recalled, _ := decodeListing(packed.name, string(found.Output))
	return recalled, nil
}

func rememberListing(ctx context.Context, c *module.Call, l *listing) error {
	host, caches := c.Host.(cachingHost)
	if !caches || l.name == "" || c.CheckMode {
		return nil
	}
	text := l.encode()
	if len(text) > maxStoredListing {
		return nil
	}
	return host.Remember(ctx, l.name, text)
}

// encode gives lines of quoted fields, through gzip, whose checksum shows any damage, and base64.
func (l *listing) encode() string {
	var text []byte
	line := func(fields ...string) {
		for _, field := range fields {
			text = append(strconv.AppendQuote(text, field), '\t')
		}
		text = append(text, '\n')
	}
	line(l.name, l.handler)
	line(l.spelt...)
	for _, e := range l.entries {
		numbers := fmt.Sprint(uint32(e.kind), e.mode, e.mtime, e.content.Size, e.implied)
		line(e.name, e.link, e.content.SHA256, e.owner.name, e.owner.id, e.group.name, e.group.id, numbers)
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(text)
	_ = zip.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

var errDamagedListing = errors.New("the listing is damaged")

func decodeListing(name, stored string) (*listing, error) {
	lines, err := decodeLines(stored)
	if err != nil || len(lines) < 2 || len(lines[0]) != 2 || lines[0][0] != name {
		return nil, errDamagedListing
	}
	l := &listing{name: name, handler: lines[0][1], spelt: lines[1]}
	for _, f := range lines[2:] {
		if len(f) != 8 {
			return nil, errDamagedListing
		}
		e := sourceEntry{name: f[0], link: f[1], owner: tarAccount{f[3], f[4]}, group: tarAccount{f[5], f[6]}}
		e.content.SHA256 = f[2]
		var kind uint32
		if _, err := fmt.Sscan(f[7], &kind, &e.mode, &e.mtime, &e.content.Size, &e.implied); err != nil {
			return nil, err
		}
		e.kind = fs.FileMode(kind)
		l.entries = append(l.entries, e)
	}
	return l, nil
}

func decodeLines(stored string) (lines [][]string, err error) {
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(stored)))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(zip, maxListingText))
	if err != nil || len(text) == maxListingText {
		return nil, errDamagedListing
	}
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(line, "\t")
		fields = fields[:len(fields)-1]
		for i := range fields {
			fields[i], err = strconv.Unquote(fields[i])
			if err != nil {
				return nil, err
			}
		}
		lines = append(lines, fields)
	}
	return lines, nil
}

package host

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/text/checksum"
)

func (s *Session) seesOverlay() bool { return s.CheckRun && !s.overlay.isEmpty() }

// lookThroughOverlay answers any probe about files.
func (s *Session) lookThroughOverlay(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	if probe.Kind == transport.GlobProbe {
		matches, err := s.globMatches(ctx, "", probe.Subject)
		if matches {
			return transport.Finding{}, err
		}
		return transport.Finding{Status: 1}, err
	}
	at, err := s.locate(ctx, probe.Subject, probe.Kind != transport.StatProbe)
	switch {
	case err != nil || probe.Kind == transport.StatProbe:
		return transport.Finding{Info: at.info()}, err
	case probe.Kind == transport.RealPathProbe && at.info().Exists:
		return transport.Finding{Output: []byte(at.path)}, nil
	case probe.Kind == transport.ListProbe:
		names, err := s.names(ctx, at)
		return transport.Finding{Output: []byte(strings.Join(append(names, ""), "\x00"))}, err
	case !at.info().IsRegular():
		return transport.Finding{}, nil
	case at.inode.content.Source != "":
		probe.Subject = at.inode.content.Source
		return s.look(ctx, probe)
	case probe.Kind == transport.ReadProbe && at.info().Size > transport.MaxOutput:
		return transport.Finding{}, fmt.Errorf("%s is over the limit of %d MiB", probe.Subject, transport.MaxOutput>>20)
	case probe.Kind == transport.ReadProbe:
		var data bytes.Buffer
		err := at.inode.writeTo(&data)
		return transport.Finding{Output: data.Bytes()}, err
	}
	hash, err := checksum.New(probe.Detail)
	if err != nil {
		return transport.Finding{}, err
	}
	err = at.inode.writeTo(hash)
	return transport.Finding{Output: hex.AppendEncode(nil, hash.Sum(nil))}, err
}

func (i *inode) writeTo(w io.Writer) error {
	if i.content.Open == nil {
		_, err := w.Write(i.content.Content)
		return err
	}
	content, err := i.content.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}

func (s *Session) downloadThroughOverlay(ctx context.Context, name string, w io.Writer) error {
	at, err := s.locate(ctx, name, true)
	switch {
	case err != nil:
		return err
	case !at.info().IsRegular():
		return fmt.Errorf("cannot read %s: %w", name, fs.ErrNotExist)
	case at.inode.content.Source != "":
		return s.download(ctx, at.inode.content.Source, w)
	}
	return at.inode.writeTo(w)
}

// globMatches reports whether prefix+pattern names or, as in a shell, matches anything. The prefix is no pattern.
func (s *Session) globMatches(ctx context.Context, prefix, pattern string) (bool, error) {
	at, err := s.locate(ctx, prefix+pattern, true)
	wildcard := strings.IndexAny(pattern, "*?[")
	if err != nil || at.info().Exists || wildcard < 0 {
		return at.info().Exists, err
	}
	start := strings.LastIndexByte(pattern[:wildcard], '/') + 1
	prefix += pattern[:start]
	part, _, _ := strings.Cut(pattern[start:], "/")
	at, err = s.locate(ctx, prefix+".", true)
	if err != nil {
		return false, err
	}
	names, _ := s.names(ctx, at)
	for _, name := range names {
		if matched, _ := path.Match(strings.ReplaceAll(part, "[!", "[^"), name); !matched || name[0] == '.' && part[0] != '.' {
			continue
		}
		if found, err := s.globMatches(ctx, prefix+name, pattern[start+len(part):]); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

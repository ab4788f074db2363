package host

import (
	"bytes"
	"context"
	"encoding/hex"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/transport"
)

// pretence holds, by path, what a check would have made of it. Later tasks then plan as they would in the real run.
type pretence map[string]*pretended

type pretended struct {
	info transport.Info
	// change wrote the content; nil means that the content is still the host's.
	change *transport.Change
	// emptied says that what the host has below this path would be gone.
	emptied bool
}

// Unsure reports whether a check skipped something on this host whose effects it cannot foresee.
func (m *Machine) Unsure() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.unsure
}

// MarkUnsure notes such a skip.
func (m *Machine) MarkUnsure() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unsure = true
}

func (m *Machine) pretended(name string) (entry *pretended, gone bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.pretend) == 0 {
		return nil, false
	}
	name = path.Clean(name)
	if entry := m.pretend[name]; entry != nil {
		return entry, !entry.info.Exists
	}
	for parent := path.Dir(name); parent != name; name, parent = parent, path.Dir(parent) {
		if above := m.pretend[parent]; above != nil && above.emptied {
			return nil, true
		}
	}
	return nil, false
}

func (s *Session) lookPretending(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	entry, gone := s.pretended(probe.Subject)
	switch {
	case probe.Kind == transport.QueryProbe:
	case probe.Kind == transport.ListProbe:
		return s.listPretending(ctx, probe)
	case gone && probe.Kind == transport.GlobProbe:
		return transport.Finding{Status: 1}, nil
	case gone:
		return transport.Finding{}, nil
	case entry == nil:
	case probe.Kind == transport.StatProbe || probe.Kind == transport.GlobProbe:
		return transport.Finding{Info: entry.info}, nil
	case entry.change != nil:
		return s.contentOf(ctx, entry.change, probe)
	}
	return s.look(ctx, probe)
}

func (s *Session) listPretending(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	found, err := s.look(ctx, probe)
	names := strings.FieldsFunc(string(found.Output), func(r rune) bool { return r == 0 })
	s.mu.Lock()
	for name := range s.pretend {
		if path.Dir(name) == path.Clean(probe.Subject) {
			names = append(names, path.Base(name))
		}
	}
	s.mu.Unlock()
	found.Output = nil
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if _, gone := s.pretended(path.Join(probe.Subject, name)); !gone {
			found.Output = append(append(found.Output, name...), 0)
		}
	}
	return found, err
}

func (s *Session) contentOf(ctx context.Context, change *transport.Change, probe transport.Probe) (transport.Finding, error) {
	if change.Source != "" {
		probe.Subject = change.Source
		return s.look(ctx, probe)
	}
	content := io.NopCloser(bytes.NewReader(change.Content))
	if change.Open != nil {
		var err error
		if content, err = change.Open(); err != nil {
			return transport.Finding{}, err
		}
	}
	defer content.Close()
	if probe.Kind == transport.ReadProbe {
		data, err := io.ReadAll(io.LimitReader(content, transport.MaxOutput))
		return transport.Finding{Output: data}, err
	}
	hash, err := funcs.Hash(probe.Detail)
	if err != nil {
		return transport.Finding{}, err
	}
	_, err = io.Copy(hash, content)
	return transport.Finding{Output: hex.AppendEncode(nil, hash.Sum(nil))}, err
}

// Pretend notes changes without making them.
func (s *Session) Pretend(ctx context.Context, changes ...transport.Change) error {
	for _, c := range changes {
		if err := s.pretendOne(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) pretendOne(ctx context.Context, c transport.Change) error {
	name := path.Clean(c.Path)
	found, err := s.lookPretending(ctx, transport.Probe{Kind: transport.StatProbe, Subject: c.Path})
	if err != nil || c.Op == transport.MakeDir && found.Info.Exists {
		return err
	}
	_, umask, err := s.Identity(ctx)
	entry := &pretended{info: found.Info}
	if earlier, _ := s.pretended(name); earlier != nil {
		*entry = *earlier
	}
	if !entry.info.Exists {
		entry.info = transport.Info{Exists: true, Mode: 0o666 &^ uint32(umask), Links: 1, MTime: time.Now().Unix()}
		entry.change = &transport.Change{}
	}
	switch c.Op {
	case transport.Remove:
		entry = &pretended{emptied: true}
	case transport.MakeDir:
		entry.info.Type = fs.ModeDir
		entry.info.Mode = 0o777 &^ uint32(umask)
		entry.emptied = true
		if parent := c; path.Dir(name) != name {
			parent.Path = path.Dir(name)
			err = s.pretendOne(ctx, parent)
		}
	case transport.Symlink:
		entry.info.Type = fs.ModeSymlink
		entry.info.Target = c.Source
		entry.info.Mode = 0o777
	case transport.Write, transport.HardLink:
		if earlier, _ := s.pretended(c.Source); c.Source != "" && earlier != nil && earlier.change != nil {
			c.Source = earlier.change.Source
			c.Content = earlier.change.Content
			c.Open = earlier.change.Open
		}
		entry.info.Type = 0
		entry.info.Size = int64(len(c.Content))
		entry.change = &c
	case transport.SetAttrs, transport.Touch:
	}
	entry.own(c)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pretend == nil {
		s.pretend = pretence{}
	}
	for other := range s.pretend {
		if c.Op == transport.Remove && strings.HasPrefix(other, name+"/") {
			delete(s.pretend, other)
		}
	}
	s.pretend[name] = entry
	return err
}

func (p *pretended) own(c transport.Change) {
	if c.HasMode {
		p.info.Mode = c.Mode
	}
	if c.Owner != "" {
		p.info.Owner = c.Owner
		p.info.UID, _ = strconv.ParseInt(c.Owner, 10, 64)
	}
	if c.Group != "" {
		p.info.Group = c.Group
		p.info.GID, _ = strconv.ParseInt(c.Group, 10, 64)
	}
}

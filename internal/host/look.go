package host

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/transport"
)

// maxAge bounds how long a finding is believed when this run changes nothing, as others may.
const maxAge = time.Minute

type cache struct {
	tick     int64
	filled   time.Time
	findings map[transport.Probe]transport.Finding
}

func query(words ...string) transport.Probe {
	return transport.Probe{Kind: transport.QueryProbe, Subject: strings.Join(words, "\x00")}
}

func statProbe(name string) transport.Probe {
	return transport.Probe{Kind: transport.StatProbe, Subject: name}
}

func (s *Session) cached(probe transport.Probe) (transport.Finding, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.caches[s.Become.User]
	if c == nil || c.tick != s.clock.Now() || time.Since(c.filled) > maxAge {
		delete(s.caches, s.Become.User)
		return transport.Finding{}, false
	}
	finding, ok := c.findings[probe]
	return finding, ok
}

// Forget drops all findings, so that the next look goes to the host.
func (s *Session) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.caches)
	s.Reused, s.own = false, nil
}

// Look answers a probe, in at most one round trip.
func (s *Session) Look(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	if probe == whoAmIProbe() {
		return s.login(ctx)
	} else if probe.Kind != transport.QueryProbe && s.seesOverlay() {
		return s.lookThroughOverlay(ctx, probe)
	}
	return s.look(ctx, probe)
}

// look asks the real host. If that takes a round trip, the other probes go along.
func (s *Session) look(ctx context.Context, probe transport.Probe, others ...transport.Probe) (transport.Finding, error) {
	if finding, ok := s.own[probe]; ok && !errors.Is(finding.Err, transport.ErrMoved) {
		return finding, finding.Err
	}
	if finding, ok := s.cached(probe); ok && finding.Err == nil {
		s.Reused = true
		return finding, nil
	}
	probes := append([]transport.Probe{probe}, others...)
	if s.Ahead != nil {
		probes = append(probes, slices.DeleteFunc(s.Ahead(), func(p transport.Probe) bool {
			_, known := s.cached(p)
			_, asked := s.own[p]
			return known || asked || p.Kind != transport.QueryProbe && strings.Contains(p.Subject, "\x00")
		})...)
	}
	found, err := s.lookAll(ctx, probes)
	// Another path of the batch may have come or gone, which is no reason to fail this one.
	for tries := 0; err == nil && errors.Is(found[probe].Err, transport.ErrMoved) && tries < 2; tries++ {
		found, err = s.lookAll(ctx, probes[:1])
	}
	if err != nil {
		return transport.Finding{}, err
	}
	return found[probe], found[probe].Err
}

func (s *Session) lookAll(ctx context.Context, probes []transport.Probe) (map[transport.Probe]transport.Finding, error) {
	shell, err := s.shell(ctx)
	if err != nil {
		return nil, err
	}
	tick := s.clock.Now()
	found, err := shell.Look(ctx, probes)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.caches[s.Become.User]
	if c == nil || c.tick != tick {
		c = &cache{tick: tick, filled: time.Now(), findings: make(map[transport.Probe]transport.Finding, len(found))}
		s.caches[s.Become.User] = c
	}
	maps.Copy(c.findings, found)
	if s.own == nil {
		s.own = found
	} else {
		maps.Copy(s.own, found)
	}
	return found, nil
}

// Prefetch asks afresh, in one round trip, for what the next looks will need.
func (s *Session) Prefetch(ctx context.Context, probes ...transport.Probe) error {
	_, err := s.lookAll(ctx, probes)
	return err
}

// Release drops large findings, which a thousand hosts could not all keep.
func (s *Session) Release() {
	const maxKept = 64 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.caches[s.Become.User]; c != nil {
		maps.DeleteFunc(c.findings, func(_ transport.Probe, f transport.Finding) bool { return len(f.Output) > maxKept })
	}
}

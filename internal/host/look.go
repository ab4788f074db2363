package host

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport"
)

// cache is what one user has seen on one machine.
type cache map[transport.Probe]*sighting

type sighting struct {
	transport.Finding
	stamp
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
	c := s.caches[s.Become.Key()]
	if seen := c[probe]; seen != nil && !s.distrusts && s.clock.holds(seen.stamp) && s.hasSameRights(seen.stamp) {
		return seen.Finding, true
	}
	delete(c, probe)
	return transport.Finding{}, false
}

// Forget makes this session ask the host again, whatever was found before.
func (s *Session) Forget() { s.reused, s.own, s.distrusts = nil, nil, true }

// Distrust makes only those findings count that this session has asked for itself. It reports whether others were used.
func (s *Session) Distrust() (reused bool) {
	reused = len(s.reused) > 0
	s.reused, s.distrusts = nil, true
	return reused
}

// Look answers a probe, in at most one round trip.
func (s *Session) Look(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	if probe == whoAmIProbe() {
		return s.login(ctx)
	}
	if probe.Kind != transport.QueryProbe && s.seesOverlay() {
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
		s.reused = append(s.reused, probe)
		return finding, nil
	}
	// A change will want the reused findings afresh, and here they cost no round trip.
	probes := slices.Concat([]transport.Probe{probe}, others, s.notAsked(s.reused))
	if s.Ahead != nil {
		probes = append(probes, slices.DeleteFunc(s.notAsked(s.Ahead()), func(p transport.Probe) bool {
			_, known := s.cached(p)
			return known || p.Kind != transport.QueryProbe && strings.Contains(p.Subject, "\x00")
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

func (s *Session) notAsked(probes []transport.Probe) []transport.Probe {
	return slices.DeleteFunc(slices.Clone(probes), func(p transport.Probe) bool { _, asked := s.own[p]; return asked })
}

func (s *Session) lookAll(ctx context.Context, probes []transport.Probe) (found map[transport.Probe]transport.Finding, err error) {
	var identity transport.Identity
	var tick int64
	err = s.use(ctx, func(shell *transport.Shell) (err error) {
		tick = s.clock.Now()
		found, err = shell.Look(ctx, withSurroundings(probes))
		if err != nil {
			return err
		}
		identity, err = s.identify(ctx, shell)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.asked = true
	s.remember(survey{identity.Kernel, found}, tick)
	if s.own == nil {
		s.own = found
	} else {
		maps.Copy(s.own, found)
	}
	return found, nil
}

func (s *Session) remember(seen survey, tick int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, now := s.caches[s.Become.Key()], time.Now()
	if c == nil {
		c = make(cache, len(seen.found))
		s.caches[s.Become.Key()] = c
	}
	for probe, finding := range seen.found {
		c[probe] = &sighting{finding, stamp{tick, now, seen.restsOn(probe)}}
	}
}

// Prefetch asks afresh, in one round trip, for what the next looks will need.
func (s *Session) Prefetch(ctx context.Context, probes ...transport.Probe) error {
	_, err := s.lookAll(ctx, probes)
	return err
}

// Release drops the findings that are outdated, and the large ones, which a thousand hosts could not all keep.
func (s *Session) Release() {
	const maxKept = 64 << 10
	if !s.asked {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.caches[s.Become.Key()], func(_ transport.Probe, seen *sighting) bool {
		return len(seen.Output) > maxKept || !s.clock.holds(seen.stamp)
	})
}

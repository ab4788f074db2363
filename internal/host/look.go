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
	// around is the paths that were seen in the same look.
	around *survey
}

// maxShared is the most probes of one Prefetch that are kept for other tasks. More are a whole tree, which only its own task needs.
const maxShared = 1000

func query(words ...string) transport.Probe {
	return transport.Probe{Kind: transport.QueryProbe, Subject: strings.Join(words, "\x00")}
}

func statProbe(name string) transport.Probe {
	return transport.Probe{Kind: transport.StatProbe, Subject: name}
}

func (s *Session) cached(probe transport.Probe) *sighting {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.caches[s.Become.Key()]
	if seen := c[probe]; seen != nil && !s.distrusts && s.clock.holds(seen.stamp) && s.hasSameRights(seen.stamp) {
		return seen
	}
	delete(c, probe)
	return nil
}

// Forget makes this session ask the host again, whatever was found before.
func (s *Session) Forget() { s.reused, s.own, s.distrusts = nil, nil, true }

// Distrust makes only those findings count that this session has asked for itself. It reports whether others were used.
func (s *Session) Distrust() (reused bool) {
	reused = len(s.reused) > 0
	s.reused, s.distrusts = nil, true
	return reused
}

// HasAsked reports whether the early answers were not enough for this session.
func (s *Session) HasAsked() bool { return s.asked }

// Look answers a probe. It asks the host only if the answer is not at hand.
func (s *Session) Look(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	switch {
	case probe == whoAmIProbe():
		return s.login(ctx)
	case probe.Kind == transport.FolderProbe:
		return s.lookAtFolder(ctx, probe)
	case probe.Kind != transport.QueryProbe && s.seesOverlay():
		return s.lookThroughOverlay(ctx, probe)
	}
	return s.look(ctx, probe)
}

// look asks the real host. If that takes a round trip, the other probes go along.
func (s *Session) look(ctx context.Context, probe transport.Probe, others ...transport.Probe) (transport.Finding, error) {
	if seen := s.own[probe]; seen != nil && !errors.Is(seen.Err, transport.ErrMoved) {
		return seen.Finding, seen.Err
	}
	if seen := s.cached(probe); seen != nil && seen.Err == nil {
		return s.reuse(probe, seen), nil
	}
	// A change will want the reused findings afresh, and here they cost no round trip.
	probes := slices.Concat([]transport.Probe{probe}, others, s.notAsked(slices.Collect(maps.Keys(s.reused))))
	ahead, inHomes := s.probesAhead()
	found, err := s.lookAll(ctx, append(probes, ahead...))
	if err == nil {
		err = s.lookInHomes(ctx, inHomes)
	}
	// Another path of the batch may have come or gone, which is no reason to fail this one.
	for tries := 0; err == nil && errors.Is(found[probe].Err, transport.ErrMoved) && tries < 2; tries++ {
		found, err = s.lookAll(ctx, probes[:1])
	}
	if err != nil {
		return transport.Finding{}, err
	}
	return found[probe], found[probe].Err
}

func (s *Session) reuse(probe transport.Probe, seen *sighting) transport.Finding {
	if s.reused == nil {
		s.reused = cache{}
	}
	s.reused[probe] = seen
	return seen.Finding
}

func (s *Session) notAsked(probes []transport.Probe) []transport.Probe {
	return slices.DeleteFunc(slices.Clone(probes), func(p transport.Probe) bool { return s.own[p] != nil })
}

func (s *Session) lookAll(ctx context.Context, probes []transport.Probe) (map[transport.Probe]transport.Finding, error) {
	return s.ask(ctx, probes, true)
}

func (s *Session) ask(
	ctx context.Context, probes []transport.Probe, isShared bool,
) (found map[transport.Probe]transport.Finding, err error) {
	probes = append(foldersAsStats(probes), s.loginProbes()...)
	if isShared {
		probes = withSurroundings(probes)
	}
	var identity transport.Identity
	var tick int64
	// A check may show any file that it has seen to a later task, with all that a stat tells.
	how := transport.Looking{FillsCache: s.FillsCache, Many: !isShared && !s.CheckRun}
	err = s.use(ctx, func(shell *transport.Shell) (err error) {
		tick = s.clock.Now()
		found, err = shell.LookAs(ctx, how, probes)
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
	s.noteLogin(found)
	seen := sightings(identity.Kernel, found, stamp{tick: tick, time: time.Now()})
	if isShared {
		s.share(seen)
	}
	if s.own == nil {
		s.own = seen
	} else {
		maps.Copy(s.own, seen)
	}
	return found, nil
}

func sightings(kernel string, found map[transport.Probe]transport.Finding, when stamp) cache {
	all := make(cache, len(found))
	around := &survey{kernel, map[string]*transport.Info{}}
	for probe, finding := range found {
		all[probe] = &sighting{finding, when, around}
	}
	return all
}

// share keeps findings for the tasks to come.
func (s *Session) share(all cache) {
	for probe, seen := range all {
		if probe.Kind == transport.StatProbe && seen.Err == nil {
			seen.around.stats[probe.Subject] = &seen.Info
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.caches[s.Become.Key()]
	if c == nil {
		c = make(cache, len(all))
		s.caches[s.Become.Key()] = c
	}
	for probe, seen := range all {
		seen.places = seen.around.restsOn(probe)
		c[probe] = seen
		if probe.Kind == transport.StatProbe {
			c.noteFolder(probe.Subject, seen)
		}
	}
}

// Prefetch asks afresh, in one round trip, for what the next looks will need.
func (s *Session) Prefetch(ctx context.Context, probes ...transport.Probe) error {
	_, err := s.ask(ctx, probes, len(probes) <= maxShared)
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

// Remember stores a text in the host's cache, where transport.RecallProbe may find it. A check stores nothing.
func (s *Session) Remember(ctx context.Context, name, text string) error {
	if !s.FillsCache {
		return nil
	}
	return s.use(ctx, func(shell *transport.Shell) error { return shell.Remember(ctx, name, text) })
}

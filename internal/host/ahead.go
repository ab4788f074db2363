package host

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
)

// probesAhead returns what to send along with a look. inHomes has the paths that start with "~", which have to wait for its answers.
func (s *Session) probesAhead() (ahead, inHomes []transport.Probe) {
	if s.Ahead == nil {
		return nil, nil
	}
	for _, probe := range s.Ahead() {
		isPath := probe.Kind != transport.QueryProbe
		first, _, _ := strings.Cut(probe.Subject, "/")
		user, isInHome := strings.CutPrefix(first, "~")
		switch {
		case isPath && strings.Contains(probe.Subject, "\x00"):
		case isPath && isInHome:
			inHomes = append(inHomes, probe)
			if user != "" {
				ahead = append(ahead, AccountProbe("passwd", user))
			}
		case !s.knows(probe):
			ahead = append(ahead, probe)
		}
	}
	return s.notAsked(ahead), inHomes
}

func (s *Session) knows(probe transport.Probe) bool {
	return s.own[probe] != nil || s.cached(probe) != nil
}

// lookInHomes takes one more round trip, where each of those tasks would take its own.
func (s *Session) lookInHomes(ctx context.Context, probes []transport.Probe) error {
	var expanded []transport.Probe
	for _, probe := range probes {
		name, err := s.Expand(ctx, probe.Subject)
		if transport.IsUnreachable(err) {
			return err
		}
		if err == nil && !strings.Contains(name, "\x00") {
			probe.Subject = name
			expanded = append(expanded, probe)
		}
	}
	expanded = slices.DeleteFunc(expanded, s.knows)
	if len(expanded) == 0 {
		return nil
	}
	_, err := s.lookAll(ctx, expanded)
	return err
}

// loginProbes asks who the shell is, if that will likely be needed and is not known.
func (s *Session) loginProbes() []transport.Probe {
	if !s.ExpectsWrites {
		return nil
	}
	if _, known := s.logins.get(s); known {
		return nil
	}
	return []transport.Probe{whoAmIProbe()}
}

func (s *Session) noteLogin(found map[transport.Probe]transport.Finding) {
	if finding, asked := found[whoAmIProbe()]; asked && finding.Err == nil {
		s.logins.set(s, finding)
	}
}

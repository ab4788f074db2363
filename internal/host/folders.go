package host

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/host/transport"
)

// A folder's stat is outdated by each file that is written in it. That it is a folder is not, and that is all that the next file needs.

func folderProbe(name string) transport.Probe {
	return transport.Probe{Kind: transport.FolderProbe, Subject: name}
}

func folderFinding(info transport.Info) transport.Finding {
	return transport.Finding{Info: transport.Info{Exists: info.IsDir() && info.Mode&setgid == 0}}
}

func foldersAsStats(probes []transport.Probe) []transport.Probe {
	probes = slices.Clone(probes)
	for i, probe := range probes {
		if probe.Kind == transport.FolderProbe {
			probes[i].Kind = transport.StatProbe
		}
	}
	return probes
}

// noteFolder takes the answer from a stat. It rests only on the entry that names the folder.
func (c cache) noteFolder(name string, stat *sighting) {
	finding := folderFinding(stat.Info)
	if !finding.Info.Exists || len(stat.places) == 0 {
		delete(c, folderProbe(name))
		return
	}
	c[folderProbe(name)] = &sighting{finding, stamp{stat.tick, stat.time, stat.places[:1]}, stat.around}
}

func (s *Session) lookAtFolder(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	stat := statProbe(probe.Subject)
	if s.own[stat] == nil && !s.seesOverlay() {
		if seen := s.cached(probe); seen != nil {
			return s.reuse(probe, seen), nil
		}
	}
	found, err := s.Look(ctx, stat)
	return folderFinding(found.Info), err
}

package transport

import (
	"context"
	"strings"
)

// lookAtMany spares the shell its tests of each path. First, stat is simply given them all. Its lines tell which files can
// just as simply be summed, and what takes an ordinary look: whatever is not a regular file, and one file of each owner, for the names.
func (s *Shell) lookAtMany(ctx context.Context, how Looking, probes []Probe, found map[Probe]Finding) error {
	var stats, rest []Probe
	isAsked := make(map[string]bool, len(probes))
	for _, probe := range probes {
		if probe.Kind != StatProbe {
			rest = append(rest, probe)
		}
		if probe.Kind <= SumProbe && !isAsked[probe.Subject] {
			isAsked[probe.Subject] = true
			stats = append(stats, Probe{Kind: StatProbe, Subject: probe.Subject})
		}
	}
	first := request{body: new(script)}
	first.askAll(stats, found)
	if err := s.send(ctx, first); err != nil {
		return err
	}
	examples, closer := chooseExamples(stats, found)
	sums, others := chooseSmallSums(rest, found)
	second := request{body: s.withCache(how.FillsCache)}
	second.ask(append(closer, others...), found)
	for _, some := range sums {
		second.askAll(some, found)
	}
	if err := s.send(ctx, second); err != nil {
		return err
	}
	left := addNames(stats, examples, found)
	for _, probe := range rest {
		if _, answered := found[probe]; !answered {
			left = append(left, probe)
		}
	}
	if len(left) == 0 {
		return nil
	}
	third := request{body: s.withCache(how.FillsCache)}
	third.ask(left, found)
	return s.send(ctx, third)
}

// askAll adds stats, or checksums of one kind. Where one of them fails, those that share its process get no answer.
func (r *request) askAll(probes []Probe, found map[Probe]Finding) {
	for batch := range perProcess(probes, subjectOf) {
		if batch[0].Kind == SumProbe {
			r.body.call("r_sum_all", batch[0].Detail)
		} else {
			r.body.code("r_stat_all")
		}
		r.body.call("", pathsOf(batch)...).code("\n")
		r.readers = append(r.readers, func(r *replies) error {
			out, status, err := r.bytes()
			lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
			if err != nil || status != 0 || len(lines) != len(batch) {
				return err
			}
			return parseAll(batch, lines, found)
		})
	}
}

func parseAll(batch []Probe, lines []string, found map[Probe]Finding) error {
	for i, probe := range batch {
		if probe.Kind == SumProbe {
			found[probe] = Finding{Output: parseSum(lines[i])}
			continue
		}
		info, ok := parseInfo(lines[i])
		if !ok {
			return errGarbled
		}
		found[probe] = Finding{Info: info}
	}
	return nil
}

type ownerIDs struct{ uid, gid int64 }

// chooseExamples returns a file of each owner, and all that takes a closer look.
func chooseExamples(stats []Probe, found map[Probe]Finding) (examples map[ownerIDs]Probe, closer []Probe) {
	examples = map[ownerIDs]Probe{}
	for _, probe := range stats {
		info := found[probe].Info
		ids := ownerIDs{info.UID, info.GID}
		_, hasExample := examples[ids]
		if info.IsRegular() && hasExample {
			continue
		}
		if info.IsRegular() {
			examples[ids] = probe
		}
		closer = append(closer, probe)
	}
	return examples, closer
}

// chooseSmallSums returns, by algorithm, the checksums of files that are known to be regular and small.
func chooseSmallSums(probes []Probe, found map[Probe]Finding) (sums map[string][]Probe, others []Probe) {
	sums = map[string][]Probe{}
	for _, probe := range probes {
		info := found[Probe{Kind: StatProbe, Subject: probe.Subject}].Info
		if probe.Kind == SumProbe && info.IsRegular() && info.Size < minCachedSize && !strings.Contains(probe.Subject, "\n") {
			sums[probe.Detail] = append(sums[probe.Detail], probe)
		} else {
			others = append(others, probe)
		}
	}
	return sums, others
}

// addNames returns the files whose example has changed in between.
func addNames(stats []Probe, examples map[ownerIDs]Probe, found map[Probe]Finding) (left []Probe) {
	for _, probe := range stats {
		f := found[probe]
		if !f.Info.IsRegular() || f.Info.Owner != "" {
			continue
		}
		ids := ownerIDs{f.Info.UID, f.Info.GID}
		example := found[examples[ids]].Info
		if example.Owner == "" || (ownerIDs{example.UID, example.GID}) != ids {
			left = append(left, probe)
			continue
		}
		f.Info.Owner, f.Info.Group = example.Owner, example.Group
		found[probe] = f
	}
	return left
}

package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// safePath keeps a leading "-" from being read as an option.
func safePath(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return "./" + path
}

// perProcess splits a list so that the paths of each part fit in the arguments of one process, on any Linux.
func perProcess[T any](all []T, pathOf func(T) string) iter.Seq[[]T] {
	// Each path also costs a pointer, its end, and perhaps a process id.
	const maxBytes, overhead = 96 << 10, 20
	return func(yield func([]T) bool) {
		for rest := all; len(rest) > 0; {
			count, size := 0, 0
			for count < len(rest) && size < maxBytes {
				size += len(pathOf(rest[count])) + overhead
				count++
			}
			if !yield(rest[:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}

// Looking is how a look goes about its work.
type Looking struct {
	// FillsCache adds the checksums of large files to the host's cache. Any look reads that.
	FillsCache bool
	// Many is for thousands of paths. It takes up to three round trips and far less of the host's time,
	// and may leave out the Access of a regular file.
	Many bool
}

// Look answers all probes in one round trip, with one stat and one checksum process for all their paths.
func (s *Shell) Look(ctx context.Context, probes []Probe) (map[Probe]Finding, error) {
	return s.LookAs(ctx, Looking{}, probes)
}

// LookAs is Look in another way.
func (s *Shell) LookAs(ctx context.Context, how Looking, probes []Probe) (map[Probe]Finding, error) {
	found := make(map[Probe]Finding, len(probes))
	if how.Many {
		return found, s.lookAtMany(ctx, how, probes, found)
	}
	r := request{body: s.withCache(how.FillsCache)}
	r.askSideBySide(probes, found)
	return found, s.send(ctx, r)
}

// request is the script of a look, and what reads each part of its reply.
type request struct {
	body    *script
	readers []func(*replies) error
}

func (s *Shell) send(ctx context.Context, asked request) error {
	return s.request(ctx, asked.body.code(":"), nil, func(r *replies) error {
		for _, read := range asked.readers {
			if err := read(r); err != nil {
				return err
			}
		}
		return nil
	})
}

// withSizes adds a stat for each checksum, by which the shell tells whether its cache is worth opening.
func withSizes(probes []Probe) []Probe {
	all := slices.Clip(probes)
	for _, probe := range probes {
		if probe.Kind == SumProbe {
			all = append(all, Probe{Kind: StatProbe, Subject: probe.Subject})
		}
	}
	return all
}

// ask adds probes, whose answers will go to found.
func (r *request) ask(probes []Probe, found map[Probe]Finding) {
	asked := make(map[Probe]bool, len(probes))
	batches := map[string][]Probe{}
	for _, probe := range withSizes(probes) {
		if asked[probe] {
			continue
		}
		asked[probe] = true
		if probe.Kind > SumProbe {
			r.readers = append(r.readers, ask(r.body, probe, found))
		} else if probe.Kind == SumProbe && strings.Contains(probe.Subject, "\n") {
			batches[probe.Detail+probe.Subject] = []Probe{probe} // BusyBox prints the name as it is
		} else {
			batches[probe.Detail] = append(batches[probe.Detail], probe)
		}
	}
	// The stats have no Detail, and so come first.
	for _, key := range slices.Sorted(maps.Keys(batches)) {
		for batch := range perProcess(batches[key], subjectOf) {
			r.readers = append(r.readers, askPaths(r.body, batch, found))
		}
	}
}

func subjectOf(probe Probe) string { return probe.Subject }

func pathsOf(probes []Probe) []string {
	paths := make([]string, len(probes))
	for i, probe := range probes {
		paths[i] = safePath(probe.Subject)
	}
	return paths
}

func ask(body *script, probe Probe, found map[Probe]Finding) func(*replies) error {
	switch probe.Kind {
	case ReadProbe:
		body.call("r_read", safePath(probe.Subject), strconv.Itoa(MaxOutput+1))
	case ListProbe:
		body.call("r_list", safePath(probe.Subject)).code("; r_mark $?")
	case RealPathProbe:
		// GNU's readlink never ends on a link that leads into itself, such as d -> d/f.
		body.call("test -e", safePath(probe.Subject)).call(" && readlink -f", safePath(probe.Subject)).code(" 2>/dev/null; r_mark")
	case GlobProbe:
		body.call("r_glob", safePath(probe.Subject)).code("; r_mark $?")
	default:
		body.call("r_query", strings.Split(probe.Subject, "\x00")...)
	}
	body.code("\n")
	return func(r *replies) (err error) {
		var f Finding
		f.Output, f.Status, err = r.bytes()
		if err == nil && probe.Kind == QueryProbe {
			f.Errors, _, err = r.bytes()
		}
		found[probe] = interpret(probe, f)
		return err
	}
}

func interpret(probe Probe, f Finding) Finding {
	switch {
	case probe.Kind == RealPathProbe:
		f.Output = bytes.TrimSuffix(f.Output, []byte("\n"))
	case len(f.Output) > MaxOutput:
		f.Output = nil
		f.Err = fmt.Errorf("%s is over the limit of %d MiB", strings.ReplaceAll(probe.Subject, "\x00", " "), MaxOutput>>20)
	case f.Status != 0 && (probe.Kind == ReadProbe || probe.Kind == ListProbe):
		f.Output = nil
		f.Err = denied(probe.Subject)
	case probe.Kind == ListProbe:
		f.Output = namesIn(f.Output)
	}
	return f
}

func namesIn(listing []byte) (names []byte) {
	for entry := range bytes.SplitAfterSeq(listing, []byte{0}) {
		names = append(names, entry[bytes.LastIndexByte(entry, '/')+1:]...)
	}
	return names
}

func denied(path string) error {
	return fmt.Errorf("cannot read %s: %w. The task may need become = true", path, fs.ErrPermission)
}

func askPaths(body *script, batch []Probe, found map[Probe]Finding) func(*replies) error {
	function, args := "r_stat", []string(nil)
	if batch[0].Kind == SumProbe {
		function, args = "r_sum", []string{batch[0].Detail}
	}
	body.call(function, args...).call("", pathsOf(batch)...).code("\n")
	return func(r *replies) error {
		out, status, err := r.bytes()
		var targets []string
		if batch[0].Kind == StatProbe && err == nil {
			targets, err = readTargets(r)
		}
		if err != nil {
			return err
		}
		return parsePaths(batch, string(out), status, targets, found)
	}
}

func readTargets(r *replies) ([]string, error) {
	out, status, err := r.bytes()
	if err == nil && status != 0 {
		out, _, err = r.bytes()
	}
	targets := strings.Split(string(out), "\x00")
	return targets[:len(targets)-1], err
}

// ErrMoved says that a path came or went in the middle of a look, which can simply be repeated.
var ErrMoved = errors.New("the host could not examine its files")

func parsePaths(batch []Probe, out string, status int, targets []string, found map[Probe]Finding) error {
	lines := strings.Split(out, "\n")
	presence, lines := lines[0], lines[1:]
	if len(presence) != len(batch) {
		return errGarbled
	}
	var links []Probe
	for i, probe := range batch {
		var f Finding
		switch {
		case presence[i] == '!':
			f.Err = denied(probe.Subject)
		case presence[i] == '-':
		case status != 0 || len(lines) == 0 || lines[0] == "":
			f.Err = fmt.Errorf("%w: %s", ErrMoved, lastLine(out))
		case probe.Kind == SumProbe:
			f.Output = parseSum(lines[0])
			lines = lines[1:]
		default:
			info, ok := parseInfo(lines[0])
			if !ok {
				return errGarbled
			}
			info.Access = uint32(presence[i] - '0')
			f.Info = info
			lines = lines[1:]
		}
		if f.Info.IsLink() {
			links = append(links, probe)
		}
		found[probe] = f
	}
	addTargets(links, targets, found)
	return nil
}

// addTargets cannot pair links and targets if a link came or went between stat and readlink.
func addTargets(links []Probe, targets []string, found map[Probe]Finding) {
	for i, probe := range links {
		if len(links) != len(targets) {
			found[probe] = Finding{Err: ErrMoved}
			continue
		}
		f := found[probe]
		f.Info.Target = targets[i]
		found[probe] = f
	}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func parseSum(line string) []byte {
	sum, _, _ := strings.Cut(strings.TrimPrefix(line, `\`), " ")
	return []byte(sum)
}

func parseInfo(line string) (Info, bool) {
	fields := strings.Split(line, ":")
	mode, err := strconv.ParseUint(strings.TrimPrefix(fields[0], "x"), 16, 32)
	if len(fields) != 14 || err != nil {
		return Info{}, false
	}
	fields[3] = strings.TrimSuffix(fields[3], "B")
	info := Info{Exists: true, Mode: uint32(mode) & 0o7777, Owner: fields[10], Group: fields[11]}
	for i, into := range []*int64{&info.UID, &info.GID, &info.Size, &info.MTime, &info.ATime, &info.CTime,
		&info.Inode, &info.Links, &info.Dev} {
		*into, _ = strconv.ParseInt(fields[i+1], 10, 64)
	}
	info.Blocks, _ = strconv.ParseInt(fields[12], 10, 64)
	info.BlockSize, _ = strconv.ParseInt(fields[13], 10, 64)
	types := [16]fs.FileMode{
		0o01: fs.ModeNamedPipe, 0o02: fs.ModeDevice | fs.ModeCharDevice, 0o04: fs.ModeDir, 0o06: fs.ModeDevice,
		0o12: fs.ModeSymlink, 0o14: fs.ModeSocket,
	}
	info.Type = types[mode>>12&15]
	return info, true
}

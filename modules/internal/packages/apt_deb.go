package packages

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/modules/internal/web"
)

// debFile is a package's file. One that apt-get cannot read where it is has an upload.
type debFile struct {
	path, control string
	upload        *module.FileChange
}

func (d debFile) field(name string) string {
	_, rest, _ := strings.Cut("\n"+d.control, "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}

func (d *debFile) uploadAs(change module.FileChange) {
	d.path = "/var/cache/apt/runner-" + rand.Text() + ".deb"
	change.Op, change.Path, change.Mode, change.HasMode = transport.Write, d.path, 0o644, true
	d.upload = &change
}

func (m *apt) installFiles(ctx context.Context, t *transaction, have installed) error {
	places := []string{m.Args.String("deb")}
	if !source.IsURL(places[0]) {
		places = splitNames(places)
	}
	var paths []string
	for _, place := range places {
		deb, err := m.openDeb(ctx, place)
		if err != nil {
			return err
		}
		name, version := deb.field("Package"), deb.field("Version")
		same := have.whole().matching(name+":"+deb.field("Architecture"), compareDebian)
		switch {
		case same != nil && compareDebian(same[0].version, version) == 0:
			continue
		case same != nil && compareDebian(same[0].version, version) > 0 && !m.Args.Bool("allow_downgrade") && !m.Args.Bool("force"):
			return fmt.Errorf("a later version of %s is installed already. To replace it, set allow_downgrade", name)
		case deb.upload != nil:
			t.uploads = append(t.uploads, *deb.upload)
		}
		paths = append(paths, deb.path)
		t.due = append(t.due, name)
		t.diff.After += name + " " + version + "\n"
	}
	if paths != nil {
		t.commands = append(t.commands, m.changing(m.installing(paths)))
	}
	return nil
}

func (m *apt) openDeb(ctx context.Context, place string) (deb *debFile, err error) {
	if source.IsURL(place) {
		if m.fetched == nil {
			m.fetched, err = fetchDeb(ctx, m.Call, place)
		}
		return m.fetched, err
	}
	at, err := fileplan.RegularFile(ctx, m.Call, place)
	if err != nil {
		return nil, err
	}
	deb = &debFile{path: at.Path}
	if !path.IsAbs(deb.path) {
		deb.path = "./" + deb.path
	}
	deb.control, err = m.Ask(ctx, module.Query("dpkg-deb", "--field", deb.path))
	if !strings.HasSuffix(place, ".deb") { // apt-get takes only such a name for a file.
		deb.uploadAs(module.FileChange{Source: at.Path})
	}
	return deb, err
}

// fetchDeb reads the package on the control machine, so that nothing is written on a host that has it already.
func fetchDeb(ctx context.Context, c *module.Call, address string) (*debFile, error) {
	spool, err := fileplan.Spool() // It has no name, and is closed once nothing refers to it.
	if err != nil {
		return nil, err
	}
	if _, err := web.Download(ctx, c, address, spool); err != nil {
		return nil, err
	}
	size, errSize := spool.Seek(0, io.SeekCurrent)
	open := fileplan.Section(spool, 0, size)
	content, errContent := fileplan.Streamed(open)
	control, err := readControl(io.NewSectionReader(spool, 0, size))
	if err != nil {
		return nil, fmt.Errorf("%s is no Debian package: %w", source.Redacted(address), err)
	}
	deb := &debFile{control: control}
	deb.uploadAs(module.FileChange{Open: open, Size: size, SHA256: content.SHA256})
	return deb, cmp.Or(errSize, errContent)
}

// readControl finds the control file, in the second member of an ar archive.
func readControl(deb io.Reader) (_ string, err error) {
	const magic, headerSize, firstMember = "!<arch>\n", 60, len("2.0\n")
	start := make([]byte, len(magic)+headerSize+firstMember+headerSize)
	if _, err := io.ReadFull(deb, start); err != nil || !strings.HasPrefix(string(start), magic+"debian-binary") {
		return "", errors.New("it does not start as one")
	}
	header := string(start[len(start)-headerSize:])
	size, _ := strconv.ParseInt(strings.TrimSpace(header[48:58]), 10, 64)
	member := io.LimitReader(deb, size)
	switch path.Ext(strings.TrimRight(header[:16], " /")) {
	case ".gz":
		member, err = gzip.NewReader(member)
	case ".xz":
		member, err = xz.NewReader(member)
	case ".zst":
		member, err = zstd.NewReader(member, zstd.WithDecoderConcurrency(1))
	}
	if err != nil {
		return "", err
	}
	for archive := tar.NewReader(member); ; {
		entry, err := archive.Next()
		if err != nil {
			return "", err
		}
		if path.Clean(entry.Name) == "control" {
			control, err := io.ReadAll(io.LimitReader(archive, transport.MaxOutput))
			return string(control), err
		}
	}
}

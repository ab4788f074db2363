package etcd

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/runner/runner/internal/source"
)

// A backup is the file that backup-etcd.hcl writes: a tar.gz with a description, the cluster's keys and a snapshot of etcd.
// tar and etcdutl can restore it without runner.

const formatVersion = 1

// The names in the archive. The description comes first.
const (
	descriptionName = "backup.json"
	snapshotName    = "snapshot.db"
	// PKI leads the name of each file of the host's folder of certificates.
	PKI = "pki/"
	// Encryption is the API server's configuration for encrypting Secrets, if it has one.
	Encryption = "encryption.yaml"
)

const maxKeyFile = 16 << 20

// Description says what was saved.
type Description struct {
	Version           int       `json:"version"`
	Created           time.Time `json:"created"`
	Host              string    `json:"host"`
	KubernetesVersion string    `json:"kubernetes_version"`
	EtcdVersion       string    `json:"etcd_version"`
	Revision          int64     `json:"revision"`
}

// Backup is all of a backup but its snapshot, which may be large.
type Backup struct {
	Description
	// Keys has each file by its name in the archive.
	Keys map[string][]byte
}

// Write makes a file that only its owner can read, and only if the snapshot is good.
func (b Backup) Write(name string, snapshot *io.SectionReader) error {
	b.Version = formatVersion
	description, _ := json.MarshalIndent(b.Description, "", "  ")
	return source.WriteFile(name, 0o600, func(w io.Writer) (err error) {
		zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		archive := tar.NewWriter(zipped)
		add := func(name string, size int64, content []byte) {
			if err == nil {
				err = archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: b.Created})
			}
			if err == nil {
				_, err = archive.Write(content)
			}
		}
		add(descriptionName, int64(len(description)), description)
		for _, name := range slices.Sorted(maps.Keys(b.Keys)) {
			add(name, int64(len(b.Keys[name])), b.Keys[name])
		}
		add(snapshotName, snapshot.Size(), nil)
		if err != nil {
			return err
		}
		if err := VerifySnapshot(io.TeeReader(snapshot, archive), snapshot.Size()); err != nil {
			return err
		}
		return errors.Join(archive.Close(), zipped.Close())
	})
}

// ReadBackup verifies a whole file, and copies its snapshot to w.
func ReadBackup(name string, w io.Writer) (Backup, error) {
	file, err := os.Open(name)
	if err != nil {
		return Backup{}, fmt.Errorf("cannot read the backup: %w", err)
	}
	defer file.Close()
	b, err := read(file, w)
	if err != nil {
		return b, fmt.Errorf("cannot use the backup %s: %w", name, err)
	}
	return b, nil
}

var errNoBackup = errors.New("backup-etcd.hcl did not write it")

func read(r io.Reader, w io.Writer) (b Backup, err error) {
	zipped, err := gzip.NewReader(r)
	if err != nil {
		return b, errNoBackup
	}
	archive := tar.NewReader(zipped)
	b.Description, err = readDescription(archive)
	if err != nil {
		return b, err
	}
	b.Keys, err = readEntries(archive, w)
	if err == nil {
		// gzip's own checksum, which covers the keys, is at its very end.
		_, err = io.Copy(io.Discard, zipped)
	}
	if err != nil {
		return b, fmt.Errorf("it is damaged: %w", err)
	}
	return b, nil
}

func readDescription(archive *tar.Reader) (d Description, err error) {
	first, err := archive.Next()
	if err != nil || first.Name != descriptionName {
		return d, errNoBackup
	}
	err = json.NewDecoder(io.LimitReader(archive, maxKeyFile)).Decode(&d)
	if d.Version > formatVersion {
		return d, fmt.Errorf("it has format %d, and this runner reads format %d. Use a newer runner", d.Version, formatVersion)
	}
	if err != nil || d.Version != formatVersion {
		return d, errNoBackup
	}
	return d, nil
}

// readEntries returns the keys, and copies the snapshot to w.
func readEntries(archive *tar.Reader, w io.Writer) (map[string][]byte, error) {
	keys, hasSnapshot := map[string][]byte{}, false
	for {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && !hasSnapshot:
			return nil, errors.New("it has no snapshot")
		case errors.Is(err, io.EOF):
			return keys, nil
		case err != nil:
			return nil, err
		case entry.Name == snapshotName && !hasSnapshot:
			hasSnapshot = true
			err = VerifySnapshot(io.TeeReader(archive, w), entry.Size)
		default:
			keys[entry.Name], err = io.ReadAll(io.LimitReader(archive, maxKeyFile))
		}
		if err != nil {
			return nil, err
		}
	}
}

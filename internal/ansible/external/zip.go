package external

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/base64"
	"errors"
	"hash/crc32"
	"maps"
	"path"
	"slices"

	"github.com/runner/runner/internal/host/transport"
)

// entry is one compressed file of a zip.
type entry struct {
	header zip.FileHeader
	data   []byte
}

func compress(files map[string][]byte) (entries []entry, err error) {
	deflate, err := flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		var data bytes.Buffer
		deflate.Reset(&data)
		_, err := deflate.Write(files[name])
		if err := errors.Join(err, deflate.Close()); err != nil {
			return nil, err
		}
		entries = append(entries, entry{data: data.Bytes(), header: zip.FileHeader{
			Name: name, Method: zip.Deflate, CRC32: crc32.ChecksumIEEE(files[name]),
			CompressedSize64: uint64(data.Len()), UncompressedSize64: uint64(len(files[name])),
		}})
	}
	return entries, nil
}

// archive returns a zip, and the length of what comes before its directory.
func archive(entries []entry) (packed []byte, length int, err error) {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, e := range entries {
		file, err := writer.CreateRaw(&e.header)
		if err == nil {
			_, err = file.Write(e.data)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	errFlush := writer.Flush()
	length = buffer.Len()
	err = errors.Join(errFlush, writer.Close())
	return buffer.Bytes(), length, err
}

func asLine(data []byte) *transport.Kept {
	return transport.Keep(append(base64.StdEncoding.AppendEncode(nil, data), '\n'))
}

// library returns the pieces of one zip: the bundles, and a last one with the module's own files and the directory of all.
func library(bundles []*bundle, own map[string][]byte) (pieces []*transport.Kept, err error) {
	var shared []entry
	names := slices.Collect(maps.Keys(own))
	length := 0
	for _, b := range bundles {
		pieces = append(pieces, b.kept)
		shared = append(shared, b.entries...)
		length += b.length
	}
	for _, e := range shared {
		names = append(names, e.header.Name)
	}
	addPackageFiles(own, names)
	last, err := compress(own)
	if err != nil {
		return nil, err
	}
	packed, _, err := archive(append(shared, last...))
	if err != nil {
		return nil, err
	}
	return append(pieces, asLine(packed[length:])), nil
}

// addPackageFiles adds an empty __init__.py for each folder of names that has none.
func addPackageFiles(files map[string][]byte, names []string) {
	present := map[string]bool{}
	for _, name := range names {
		present[name] = true
	}
	for _, name := range names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if file := dir + "/__init__.py"; !present[file] {
				files[file] = nil
			}
		}
	}
}

package fileplan

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"sync"
)

// Content is what a file should hold: bytes, a stream from the control machine, or a file on the host.
type Content struct {
	data              []byte
	open              func() (io.ReadCloser, error)
	OnHost            string
	Size              int64
	SHA256, SHA1, MD5 string
	// Private keeps both the new and the old text out of a diff. It is for what the playbook does not hold itself,
	// as the files of a host or of an archive, whose secrets nothing masks.
	Private bool
}

// Sums says which checksums a Content gets.
type Sums uint8

const (
	// AllSums is for a single file, whose result names them.
	AllSums Sums = iota
	// OnlySHA256 is enough to compare.
	OnlySHA256
)

// ContentOf is content that is in memory.
func ContentOf(data []byte) Content { return AllSums.Of(data) }

// Streamed reads through once for the checksums, and keeps nothing.
func Streamed(open func() (io.ReadCloser, error)) (Content, error) { return AllSums.Streamed(open) }

// Of is ContentOf with these checksums.
func (s Sums) Of(data []byte) Content {
	all := s.hashes()
	_, _ = all.Write(data)
	return all.describe(Content{data: data, Size: int64(len(data))})
}

// Streamed is the function Streamed with these checksums.
func (s Sums) Streamed(open func() (io.ReadCloser, error)) (Content, error) {
	stream, err := open()
	if err != nil {
		return Content{}, err
	}
	defer stream.Close()
	all := s.hashes()
	// A file would copy itself, in pieces that are too small to share out.
	size, err := io.CopyBuffer(all, struct{ io.Reader }{stream}, make([]byte, sideBySide))
	return all.describe(Content{open: open, Size: size}), err
}

// hashes is SHA-256, and perhaps SHA-1 and MD5.
type hashes []hash.Hash

// sideBySide is the size of a piece that is worth a goroutine for each hash.
const sideBySide = 256 << 10

func (s Sums) hashes() hashes {
	if s == OnlySHA256 {
		return hashes{sha256.New()}
	}
	return hashes{sha256.New(), sha1.New(), md5.New()}
}

func (all hashes) Write(piece []byte) (int, error) {
	var writing sync.WaitGroup
	for i, h := range all {
		if len(piece) >= sideBySide && i < len(all)-1 {
			writing.Go(func() { h.Write(piece) })
		} else {
			h.Write(piece)
		}
	}
	writing.Wait()
	return len(piece), nil
}

func (all hashes) describe(content Content) Content {
	sums := []*string{&content.SHA256, &content.SHA1, &content.MD5}
	for i, h := range all {
		*sums[i] = hex.EncodeToString(h.Sum(nil))
	}
	return content
}

package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Vault opens encrypted files.
type Vault interface {
	IsEncrypted(data []byte) bool
	Decrypt(data []byte) ([]byte, error)
}

// ErrPending is the error of reading a file that a step which check mode left out would have rewritten.
var ErrPending = errors.New("an earlier task would change it first")

// Bytes returns a file exactly as it is stored. It is for telling what a file is; Read gives what it says.
func (f *Files) Bytes(name string) ([]byte, error) {
	if data, ok := f.pendingContent(name); ok {
		if data == nil {
			return nil, fmt.Errorf("%s: %w", name, ErrPending)
		}
		return data, nil
	}
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content bytes.Buffer
	if info, err := file.Stat(); err == nil {
		content.Grow(int(min(info.Size(), MaxSize)) + bytes.MinRead)
	}
	_, err = content.ReadFrom(io.LimitReader(file, MaxSize+1))
	data := slices.Clip(content.Bytes())
	if err == nil && len(data) > MaxSize {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxSize>>20)
	}
	return data, err
}

// Read is the one reader of files on the control machine. It gives what a file holds now, never what it held at
// an earlier call. A vault is decrypted, and its content becomes a secret.
func (f *Files) Read(name string) ([]byte, error) {
	data, secret, err := f.decrypted(name)
	if secret && err == nil && f.OnSecret != nil {
		f.OnSecret(string(data))
	}
	return data, err
}

// Text is Read for a file that is about to be parsed: it gives UTF-8 with LF line ends, and keeps it for excerpts.
// Which parts of a vault are secrets is left to the caller, who asks IsSecret.
func (f *Files) Text(name string) ([]byte, error) {
	read := func() ([]byte, error) {
		text, _, err := f.text(name)
		return text, err
	}
	if held := f.held.Load(); held != nil {
		return held.texts.Get(name, read)
	}
	return read()
}

func (f *Files) text(name string) (text, stored []byte, err error) {
	stored, secret, err := f.decrypted(name)
	if err != nil {
		return nil, nil, err
	}
	text = Normalize(stored)
	if !secret {
		f.Remember(name, text)
	}
	return text, stored, nil
}

func (f *Files) decrypted(name string) (data []byte, secret bool, err error) {
	data, err = f.Bytes(name)
	if err != nil || f.Vault == nil {
		return data, false, err
	}
	const longestHeader = 64
	if !f.Vault.IsEncrypted(Normalize(data[:min(len(data), longestHeader)])) {
		return data, false, nil
	}
	f.secret.Store(name, true)
	data, err = f.Vault.Decrypt(Normalize(data))
	if err != nil {
		return nil, true, fmt.Errorf("%s: %w", name, err)
	}
	return data, true, nil
}

// IsSecret reports whether a file that was read turned out to be a vault.
func (f *Files) IsSecret(name string) bool {
	_, secret := f.secret.Load(name)
	return secret
}

// SetPending makes later reads see what a step in check mode would have written to a file. data is nil if that is not known.
func (f *Files) SetPending(name string, data []byte) {
	if absolute, err := filepath.Abs(name); err == nil {
		f.pending.Store(absolute, data)
		f.anyPending.Store(true)
	}
}

func (f *Files) pendingContent(name string) (data []byte, ok bool) {
	if !f.anyPending.Load() {
		return nil, false
	}
	absolute, _ := filepath.Abs(name)
	found, ok := f.pending.Load(absolute)
	data, _ = found.([]byte)
	return data, ok
}

// Normalize decodes by the byte order mark, if there is one, and turns CRLF and CR into LF.
func Normalize(data []byte) []byte {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err == nil {
		data = decoded
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		if bytes.IndexByte(data, '\n') < 0 {
			data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
		}
	}
	return data
}

// Template is Text, but keeps the byte order mark of UTF-8, which a Jinja template prints.
func (f *Files) Template(name string) ([]byte, error) {
	const mark = "\ufeff"
	text, stored, err := f.text(name)
	if bytes.HasPrefix(stored, []byte(mark)) {
		text = append([]byte(mark), text...)
	}
	return text, err
}

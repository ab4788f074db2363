package transport

import (
	"bytes"
	"errors"
	"io"
)

// Op is what a Change does.
type Op uint8

// The kinds of Change.
const (
	Write    Op = iota // replace a file, whole or not at all
	MakeDir            // with its parents
	Remove             // with all that is in it
	Symlink            // to Source
	HardLink           // to Source
	SetAttrs           // mode, owner and times
	Touch              // create if missing, and set the times: to now, if none is given
)

// Change is one change to a host's files, as data.
type Change struct {
	Op   Op
	Path string
	// Mode is applied when HasMode is set; a Write always has one.
	Mode         uint32
	HasMode      bool
	Owner, Group string
	// A Write takes its content from Open, else from Source on the host, else from Content.
	Content []byte
	Open    func() (io.ReadCloser, error)
	Source  string
	// SHA256 is that of the new content. An upload that does not match it is thrown away.
	SHA256 string
	// Size is that of what Open gives.
	Size int64
	// MTime and ATime are the times to set, if any.
	MTime, ATime Timestamp
	// UnsafeWrite lets a file that cannot be renamed over be overwritten in place.
	UnsafeWrite bool
	// Old is the file being replaced. Its ACL and extended attributes are kept, and so is its owner unless another is given.
	// A Symlink and a SetAttrs may have it too.
	Old Info
	// Validate is run on the new file before it is put in place; "%s" stands for its path.
	Validate []string
	// Env is the task's environment, for Validate.
	Env map[string]string
	// Backup is where the old file is copied first.
	Backup string
	// EditedFrom, if set, is the SHA-256 of the content that a Write or a Remove rests on. If the file has another by then,
	// the change fails with ErrChangedMeanwhile. A missing file counts as empty.
	EditedFrom string
}

// statusChanged is the exit status of a change whose file is not as expected. None of the programs that change files has it.
const statusChanged = 75

// Timestamp is a time to give a file. The zero value leaves the file's own.
type Timestamp struct {
	Set bool
	// Now stands for the host's clock, and beats Unix.
	Now  bool
	Unix int64
}

// ErrChangedMeanwhile is the cause of a Failed whose file is no longer what the edit was made from.
// That change has written nothing, so its task can look and plan again.
var ErrChangedMeanwhile = errors.New("something else changed it after it was read")

// Failed is the error of a change that the host refused. Done changes before it were made, and it was not.
type Failed struct {
	Done    int
	Message string
	Cause   error
	// Noted says that the notes of its Batch were written.
	Noted bool
}

func (f *Failed) Unwrap() error { return f.Cause }

func (f *Failed) Error() string { return f.Message }

const maxInline = 128 << 10

func (c Change) streams() bool { return c.Open != nil || len(c.Content) > maxInline }

func (c Change) open() (io.ReadCloser, error) {
	if c.Open != nil {
		return c.Open()
	}
	return io.NopCloser(bytes.NewReader(c.Content)), nil
}

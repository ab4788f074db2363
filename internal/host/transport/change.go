package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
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
}

func (f *Failed) Unwrap() error { return f.Cause }

func (f *Failed) Error() string { return f.Message }

const maxInline = 128 << 10

func (c Change) streams() bool { return c.Open != nil || len(c.Content) > maxInline }

// Apply makes the changes in order, and stops at the first that fails. Small ones share a round trip.
func (s *Shell) Apply(ctx context.Context, changes []Change) error {
	if _, err := s.Identity(ctx); err != nil {
		return err
	}
	for done := 0; done < len(changes); {
		var err error
		count := countInline(changes[done:])
		if count > 0 {
			err = s.applyInline(ctx, changes[done:done+count], done)
		} else {
			count = 1
			err = s.upload(ctx, changes[done], done)
		}
		if err != nil {
			return err
		}
		done += count
	}
	return nil
}

// countInline says how many of the first changes fit in one request.
func countInline(changes []Change) int {
	size := 0
	for i, c := range changes {
		if c.streams() || size >= 8*maxInline {
			return i
		}
		size += len(c.Content)
	}
	return len(changes)
}

func (s *Shell) applyInline(ctx context.Context, changes []Change, before int) error {
	var body script
	body.code("r_status=0\n")
	for _, c := range changes {
		body.code(`[ "$r_status" != 0 ] || { (`)
		s.write(&body, c)
		body.code(") 2>&1; r_status=$?; r_mark $r_status; }\n")
	}
	var failure error
	err := s.request(ctx, &body, nil, func(r *replies) (err error) {
		for i := 0; i < len(changes) && err == nil && failure == nil; i++ {
			failure, err = s.outcome(r, changes[i], before+i)
		}
		return err
	})
	if err != nil {
		return err
	}
	return failure
}

// outcome reads how one change went. failure is the host's refusal, and err a fault of the connection.
func (s *Shell) outcome(r *replies, c Change, index int) (failure, err error) {
	output, status, err := r.bytes()
	if err != nil || status == 0 {
		return nil, err
	}
	if status == statusChanged {
		message := fmt.Sprintf("cannot change %s: %v", c.Path, ErrChangedMeanwhile)
		return &Failed{Done: index, Message: message, Cause: ErrChangedMeanwhile}, nil
	}
	said := strings.ReplaceAll(strings.TrimSpace(string(output)), s.staged(c.Path), c.Path)
	return &Failed{Done: index, Message: fmt.Sprintf("cannot change %s: %s", c.Path, said)}, nil
}

func (c Change) open() (io.ReadCloser, error) {
	if c.Open != nil {
		return c.Open()
	}
	return io.NopCloser(bytes.NewReader(c.Content)), nil
}

// upload streams through a shell of its own, which exits afterwards: the data can never be read as code.
func (s *Shell) upload(ctx context.Context, c Change, before int) error {
	content, err := c.open()
	if err != nil {
		return &Failed{Done: before, Message: err.Error()}
	}
	defer content.Close()
	helper, err := startShell(ctx, s.link, s.become, s.timeout)
	if err != nil {
		return err
	}
	defer helper.close()
	if _, err := helper.Identity(ctx); err != nil {
		return err
	}
	body := script{takesInput: true}
	helper.write(body.code("("), c)
	var failure error
	sent := make(chan error, 1)
	err = helper.request(ctx, body.code(") 2>&1; r_mark $?"), nil, func(r *replies) (err error) {
		go func() {
			_, err := io.Copy(helper.process.stdin, content)
			_ = helper.process.stdin.Close()
			sent <- err
		}()
		failure, err = helper.outcome(r, c, before)
		if failure != nil || err != nil {
			helper.close()
		}
		<-sent
		return err
	})
	if err != nil {
		return err
	}
	return failure
}

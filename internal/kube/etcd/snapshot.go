package etcd

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// snapshotSilence is how long a snapshot's next part may take.
const snapshotSilence = 2 * time.Minute

// Origin describes the member that a snapshot came from, as it was just before.
type Origin struct {
	Version  string
	Revision int64
}

// Snapshot streams the database of the first member that is part of a quorum, and so is not behind.
// It fails if the member falls silent, however long the whole may take.
func (c *Client) Snapshot(ctx context.Context, w io.Writer) (origin Origin, err error) {
	var source string
	if err := c.onAny(func(endpoint string) error {
		s, err := c.check(ctx, endpoint)
		source, origin = endpoint, Origin{s.Version, s.Header.Revision}
		return err
	}); err != nil {
		return origin, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(snapshotSilence, func() { cancel(errors.New("etcd fell silent")) })
	defer silence.Stop()
	body, err := c.post(ctx, source+"/v3/maintenance/snapshot", struct{}{})
	if err != nil {
		return origin, err
	}
	defer body.Close()
	for parts := json.NewDecoder(body); ; silence.Reset(snapshotSilence) {
		var part struct {
			Result struct{ Blob []byte }
			Error  *struct{ Message string }
		}
		err := parts.Decode(&part)
		switch {
		case errors.Is(err, io.EOF):
			return origin, nil
		case err != nil:
			return origin, fmt.Errorf("the snapshot was cut short: %w", err)
		case part.Error != nil:
			return origin, fmt.Errorf("the snapshot was cut short: %s", part.Error.Message)
		}
		if _, err := w.Write(part.Result.Blob); err != nil {
			return origin, err
		}
	}
}

// VerifySnapshot compares a snapshot with the checksum that etcd has put at its end.
func VerifySnapshot(r io.Reader, size int64) error {
	const sector = 512
	if size < sector || size%sector != sha256.Size {
		return errors.New("the snapshot is not whole")
	}
	hash, want := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.CopyN(hash, r, size-sha256.Size); err != nil {
		return err
	}
	if _, err := io.ReadFull(r, want); err != nil {
		return err
	}
	if !bytes.Equal(hash.Sum(nil), want) {
		return errors.New("the snapshot does not match etcd's checksum")
	}
	return nil
}

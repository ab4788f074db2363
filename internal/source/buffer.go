package source

import (
	"bytes"
	"fmt"
)

// Buffer collects output, and refuses what would take it over Limit.
type Buffer struct {
	Limit int
	data  bytes.Buffer
	full  bool
}

func (b *Buffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > b.Limit {
		b.full = true
		return 0, b.Err()
	}
	return b.data.Write(p)
}

// Bytes returns what was collected.
func (b *Buffer) Bytes() []byte { return b.data.Bytes() }

// Err is nil unless a write was refused. It is for callers whose library drops that error.
func (b *Buffer) Err() error {
	if b.full {
		return fmt.Errorf("the output is over the limit of %d MiB", b.Limit>>20)
	}
	return nil
}

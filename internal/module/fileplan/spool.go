package fileplan

import (
	"fmt"
	"io"
	"os"
)

// Spool is a file on the control machine that has no name, so that nothing is left of it whatever happens.
func Spool() (*os.File, error) {
	file, err := os.CreateTemp("", "runner-")
	if err != nil {
		return nil, fmt.Errorf("%w. In a read-only container, add --tmpfs /tmp", err)
	}
	return file, os.Remove(file.Name())
}

// Section opens a part of a spool.
func Section(file *os.File, offset, size int64) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(file, offset, size)), nil }
}

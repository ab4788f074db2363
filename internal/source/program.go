package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// IsProgram needs more than the mode, since a mounted folder often marks every file executable.
func IsProgram(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4)
	_, _ = io.ReadFull(file, start)
	return bytes.HasPrefix(start, []byte("#!")) || string(start) == "\x7fELF" || string(start) == "\xcf\xfa\xed\xfe"
}

// RunProgram returns what a program that stands in for a file prints.
func RunProgram(ctx context.Context, stderr io.Writer, name string, args ...string) ([]byte, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	out := Buffer{Limit: MaxSize}
	cmd := exec.CommandContext(ctx, absolute, args...)
	cmd.Stdout, cmd.Stderr = &out, stderr
	// An agent that the program starts may keep its output open for good.
	cmd.WaitDelay = time.Second
	if err = cmd.Run(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return out.Bytes(), cmp.Or(out.Err(), err)
}

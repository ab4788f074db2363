package vault

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/runner/runner/internal/source"
)

// readPassword takes a password from "FILE" or "LABEL@FILE". An executable file is run for it.
func readPassword(ctx context.Context, id string) (Password, error) {
	var password Password
	file := source.ExpandHome(id)
	if _, err := os.Stat(file); err != nil {
		if label, rest, ok := strings.Cut(id, "@"); ok {
			password.Label, file = label, source.ExpandHome(rest)
		}
	}
	var data []byte
	var err error
	if source.IsProgram(file) {
		if data, err = source.RunProgram(ctx, os.Stderr, file); err != nil {
			return password, fmt.Errorf("the vault password program %s failed: %w", file, err)
		}
	} else if data, err = source.NewFiles(nil).Bytes(file); err != nil {
		return password, fmt.Errorf("cannot read the vault password: %w", err)
	}
	password.Text = string(bytes.TrimSpace(source.Normalize(data)))
	if password.Text == "" {
		return password, fmt.Errorf("the vault password in %s is empty", file)
	}
	return password, nil
}

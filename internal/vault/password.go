package vault

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	data, err := os.ReadFile(file)
	if err != nil {
		return password, fmt.Errorf("cannot read the vault password: %w", err)
	}
	if source.IsProgram(file) {
		absolute, _ := filepath.Abs(file)
		cmd := exec.CommandContext(ctx, absolute)
		cmd.Stderr = os.Stderr
		if data, err = cmd.Output(); err != nil {
			return password, fmt.Errorf("the vault password program %s failed: %w", file, err)
		}
	}
	if password.Text = string(bytes.TrimSpace(source.Normalize(data))); password.Text == "" {
		return password, fmt.Errorf("the vault password in %s is empty", file)
	}
	return password, nil
}

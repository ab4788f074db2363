package vault

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/runner/runner/internal/source"
)

// NewKeyring takes a password, which may be empty, and those of files.
func NewKeyring(ctx context.Context, typed string, files []string) (*Keyring, error) {
	keyring := &Keyring{}
	if typed != "" {
		keyring.Passwords = append(keyring.Passwords, Password{Text: typed})
	}
	for _, file := range files {
		if err := keyring.addPassword(ctx, file); err != nil {
			return keyring, err
		}
	}
	return keyring, nil
}

// OpenFile is Open for a file.
func (k *Keyring) OpenFile(name string) ([]byte, Password, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, Password{}, err
	}
	plain, password, err := k.Open(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return plain, password, err
}

// rewrite converts all files first, so that a wrong password changes none of them.
func rewrite(names []string, convert func(name string) ([]byte, error)) error {
	var results [][]byte
	for _, name := range names {
		result, err := convert(name)
		if err != nil {
			return err
		}
		results = append(results, result)
	}
	for i, name := range names {
		if err := os.Chmod(name, 0o600); err != nil {
			return err
		}
		if err := source.WriteBytes(name, 0o600, results[i]); err != nil {
			return err
		}
	}
	return nil
}

// EncryptFiles encrypts in place, with the first password.
func (k *Keyring) EncryptFiles(names []string) error {
	return rewrite(names, func(name string) ([]byte, error) {
		plain, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if IsEncrypted(plain) {
			return nil, fmt.Errorf("%s is encrypted already", name)
		}
		return encrypt(plain, k.Passwords[0])
	})
}

// DecryptFiles decrypts in place, into files that only their owner can read.
func (k *Keyring) DecryptFiles(names []string) error {
	return rewrite(names, func(name string) ([]byte, error) {
		plain, _, err := k.OpenFile(name)
		return plain, err
	})
}

// EncryptString returns YAML for a !vault value.
func (k *Keyring) EncryptString(name string, input io.Reader) (string, error) {
	plain, err := io.ReadAll(input)
	if err != nil {
		return "", err
	}
	envelope, err := encrypt(plain, k.Passwords[0])
	text := "!vault |\n"
	if name != "" {
		text = name + ": " + text
	}
	for line := range strings.Lines(string(envelope)) {
		text += "  " + line
	}
	return text, err
}

// Edit runs an editor on a private copy. A file that comes back the same is left as it is.
func (k *Keyring) Edit(name, editor string) error {
	plain, password, err := k.OpenFile(name)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "runner-vault-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	private := filepath.Join(dir, filepath.Base(name))
	if err := os.WriteFile(private, plain, 0o600); err != nil {
		return err
	}
	cmd := exec.Command("sh", "-c", editor+` "$1"`, "sh", private)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor failed, so %s is unchanged: %w", name, err)
	}
	edited, err := os.ReadFile(private)
	if err != nil || bytes.Equal(edited, plain) {
		return err
	}
	envelope, err := encrypt(edited, password)
	if err != nil {
		return err
	}
	return source.WriteBytes(name, 0o600, envelope)
}

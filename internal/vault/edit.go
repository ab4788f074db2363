package vault

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/runner/runner/internal/source"
)

// Edit runs an editor on a private copy. A file that comes back the same is left as it is.
func (k *Keyring) Edit(name, editor string) error {
	plain, password, err := k.OpenFile(name)
	if err != nil {
		return err
	}
	edited, err := runEditor(editor, name, plain)
	if err != nil || bytes.Equal(edited, plain) {
		return err
	}
	return writeEncrypted(name, edited, password)
}

// Create runs an editor on an empty private file, and encrypts that with the first password.
// What could keep the text from being saved is found before it is typed.
func (k *Keyring) Create(name, editor string) error {
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("%s exists. Use vault edit", name)
	}
	if err := source.CheckWritable(name); err != nil {
		return err
	}
	if _, err := encrypt(nil, k.Passwords[0]); err != nil {
		return err
	}
	plain, err := runEditor(editor, name, nil)
	if err != nil {
		return err
	}
	return writeEncrypted(name, plain, k.Passwords[0])
}

func writeEncrypted(name string, plain []byte, password Password) error {
	envelope, err := encrypt(plain, password)
	if err != nil {
		return err
	}
	return source.WriteBytes(name, 0o600, envelope)
}

func runEditor(editor, name string, text []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "runner-vault-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	private := filepath.Join(dir, filepath.Base(name))
	if err := os.WriteFile(private, text, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command("sh", "-c", editor+` "$1"`, "sh", private)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("the editor failed, so %s is unchanged: %w", name, err)
	}
	return os.ReadFile(private)
}

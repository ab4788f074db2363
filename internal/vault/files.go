package vault

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// NewKeyring takes a password, which may be empty, those of files, and some that were typed for a label.
func NewKeyring(ctx context.Context, typed string, files []string, labelled ...Password) (*Keyring, error) {
	keyring := &Keyring{Passwords: slices.Clone(labelled)}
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

// RekeyFiles encrypts files anew, in place, with the first password of another keyring.
func (k *Keyring) RekeyFiles(names []string, next *Keyring) error {
	return rewrite(names, func(name string) ([]byte, error) {
		plain, _, err := k.OpenFile(name)
		if err != nil {
			return nil, err
		}
		return encrypt(plain, next.Passwords[0])
	})
}

// EncryptWith puts the password that has the label first.
func (k *Keyring) EncryptWith(label string) error {
	at := slices.IndexFunc(k.Passwords, func(password Password) bool { return cmp.Or(password.Label, defaultLabel) == label })
	if at < 0 {
		return fmt.Errorf("no --vault-id has the label %q", label)
	}
	k.Passwords[0], k.Passwords[at] = k.Passwords[at], k.Passwords[0]
	return nil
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

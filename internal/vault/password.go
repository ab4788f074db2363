package vault

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/runner/runner/internal/source"
)

// defaultLabel is Ansible's name for a password that was given none.
const defaultLabel = "default"

// addPassword takes a password from "FILE" or "LABEL@FILE". An executable file is run for it.
func (k *Keyring) addPassword(ctx context.Context, id string) error {
	label, file := splitID(id)
	read := k.passwordInFile
	if source.IsProgram(file) {
		read = func(file string) ([]byte, error) { return k.passwordFromProgram(ctx, label, file) }
	}
	text, err := read(file)
	if err != nil {
		return err
	}
	if len(text) == 0 {
		return fmt.Errorf("the vault password in %s is empty", file)
	}
	k.Passwords = append(k.Passwords, Password{Label: label, Text: string(text)})
	return nil
}

func splitID(id string) (label, file string) {
	if _, err := os.Stat(source.ExpandHome(id)); err != nil {
		if label, file, ok := strings.Cut(id, "@"); ok {
			return label, source.ExpandHome(file)
		}
	}
	return "", source.ExpandHome(id)
}

// passwordInFile trims as Ansible does. The file may itself be encrypted, with a password given before it.
func (k *Keyring) passwordInFile(file string) ([]byte, error) {
	data, err := source.NewFiles(nil).Bytes(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the vault password: %w", err)
	}
	k.alsoTry(func() []byte { return data })
	if !IsEncrypted(data) {
		return bytes.Trim(data, " \t\n\r\v\f"), nil
	}
	plain, _, err := k.Open(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the vault password in %s: %w", file, err)
	}
	return bytes.Trim(plain, "\r\n"), nil
}

// passwordFromProgram keeps the spaces round what the program prints, as Ansible does.
func (k *Keyring) passwordFromProgram(ctx context.Context, label, file string) ([]byte, error) {
	var args []string
	if strings.HasSuffix(strings.TrimSuffix(file, filepath.Ext(file)), "-client") {
		args = []string{"--vault-id", cmp.Or(label, defaultLabel)}
	}
	printed, err := source.RunProgram(ctx, os.Stderr, file, args...)
	if err != nil {
		return nil, fmt.Errorf("the vault password program %s failed: %w", strings.Join(append([]string{file}, args...), " "), err)
	}
	k.alsoTry(func() []byte { return printed })
	if args != nil {
		k.alsoTry(func() []byte {
			printed, _ := source.RunProgram(ctx, io.Discard, file)
			return printed
		})
	}
	return bytes.Trim(printed, "\r\n"), nil
}

// alsoTry adds another reading of a password, which opens envelopes and never makes one. Some files were encrypted with
// the text without its byte order mark and all space round it, or with what a client program prints with no arguments.
func (k *Keyring) alsoTry(read func() []byte) {
	k.fallbacks = append(k.fallbacks, sync.OnceValue(func() string { return string(bytes.TrimSpace(source.Normalize(read()))) }))
}

// candidates lists each password once. A fallback is read only when all before it have failed.
func (k *Keyring) candidates(yield func(string) bool) {
	tried := map[string]bool{"": true}
	try := func(text string) bool {
		repeated := tried[text]
		tried[text] = true
		return repeated || yield(text)
	}
	for _, password := range k.Passwords {
		if !try(password.Text) {
			return
		}
	}
	for _, fallback := range k.fallbacks {
		if !try(fallback()) {
			return
		}
	}
}

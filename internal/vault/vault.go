// Package vault reads and writes Ansible Vault 1.1 and 1.2.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/once"
)

const (
	magic      = "$ANSIBLE_VAULT;"
	iterations = 10000
	keySize    = 32
)

// Password is one vault password. A Label makes what it encrypts format 1.2.
type Password struct{ Label, Text string }

// Keyring opens envelopes with any of its passwords, and derives each key once.
type Keyring struct {
	Passwords []Password
	opened    once.Map[string, []byte]
}

// IsEncrypted reports whether data is a vault envelope.
func IsEncrypted(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte(magic))
}

func keys(password string, salt []byte) (stream cipher.Stream, macKey []byte, err error) {
	derived, err := pbkdf2.Key(sha256.New, password, salt, iterations, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(derived[:keySize])
	if err != nil {
		return nil, nil, err
	}
	return cipher.NewCTR(block, derived[2*keySize:]), derived[keySize : 2*keySize], nil
}

func sign(key, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil)
}

// encrypt returns the envelope of plain.
func encrypt(plain []byte, password Password) ([]byte, error) {
	salt := make([]byte, keySize)
	_, _ = rand.Read(salt)
	stream, macKey, err := keys(password.Text, salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	sealed := slices.Concat(plain, bytes.Repeat([]byte{byte(padding)}, padding))
	stream.XORKeyStream(sealed, sealed)
	out := []byte(magic + "1.1;AES256\n")
	if password.Label != "" {
		out = []byte(magic + "1.2;AES256;" + password.Label + "\n")
	}
	body := hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, sign(macKey, sealed), sealed))
	for line := range slices.Chunk(body, 80) {
		out = append(append(out, line...), '\n')
	}
	return out, nil
}

var errDamaged = errors.New("the vault text is damaged")

func unpack(envelope []byte) (salt, mac, sealed []byte, err error) {
	words := strings.Fields(strings.TrimPrefix(string(envelope), "\ufeff"))
	if len(words) == 0 || !strings.HasPrefix(words[0], magic) {
		return nil, nil, nil, errors.New("this is not vault text: it does not start with " + magic)
	}
	header := strings.Split(words[0], ";")
	if len(header) < 3 || header[1] != "1.1" && header[1] != "1.2" || header[2] != "AES256" {
		return nil, nil, nil, errors.New("only vault formats 1.1 and 1.2 with AES256 can be read")
	}
	body, err := hex.DecodeString(strings.Join(words[1:], ""))
	parts := bytes.Split(body, []byte("\n"))
	if err != nil || len(parts) != 3 {
		return nil, nil, nil, errDamaged
	}
	for i, part := range parts {
		if parts[i], err = hex.AppendDecode(nil, part); err != nil || len(part) == 0 {
			return nil, nil, nil, errDamaged
		}
	}
	return parts[0], parts[1], parts[2], nil
}

// Open returns the plain text, and the password that fitted with the envelope's own label.
func (k *Keyring) Open(envelope []byte) ([]byte, Password, error) {
	salt, mac, sealed, err := unpack(envelope)
	if err != nil {
		return nil, Password{}, err
	}
	if len(k.Passwords) == 0 {
		return nil, Password{}, errors.New("this is encrypted with Ansible Vault. Give --vault-password-file or --ask-vault-pass")
	}
	for _, password := range k.Passwords {
		stream, macKey, err := keys(password.Text, salt)
		if err != nil {
			return nil, Password{}, err
		}
		if !hmac.Equal(sign(macKey, sealed), mac) {
			continue
		}
		stream.XORKeyStream(sealed, sealed)
		padding := int(sealed[len(sealed)-1])
		if padding == 0 || padding > min(aes.BlockSize, len(sealed)) {
			return nil, Password{}, errDamaged
		}
		password.Label = ""
		if header := bytes.Split(bytes.Fields(envelope)[0], []byte(";")); len(header) > 3 {
			password.Label = string(header[3])
		}
		return sealed[:len(sealed)-padding], password, nil
	}
	return nil, Password{}, errors.New("the vault password is wrong, or the vault text was altered")
}

// Decrypt is Open for an envelope that many hosts may ask for.
func (k *Keyring) Decrypt(envelope []byte) ([]byte, error) {
	return k.opened.Get(string(envelope), func() ([]byte, error) {
		plain, _, err := k.Open(envelope)
		return plain, err
	})
}

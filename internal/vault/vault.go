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

	"github.com/runner/runner/internal/concurrent/once"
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
	fallbacks []func() string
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
func encrypt(plain []byte, password Password) ([]byte, error) { return Seal(plain, password, nil) }

// Seal returns the envelope of plain. It is the same each time if there is a salt, and else has a random one.
func Seal(plain []byte, password Password, salt []byte) ([]byte, error) {
	if strings.ContainsAny(password.Label, ";\r\n") || strings.TrimSpace(password.Label) != password.Label {
		return nil, fmt.Errorf("the vault label %q cannot hold a semicolon or a line break, or start or end with a space", password.Label)
	}
	if len(salt) == 0 {
		salt = make([]byte, keySize)
		_, _ = rand.Read(salt)
	}
	stream, macKey, err := keys(password.Text, salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	sealed := slices.Concat(plain, bytes.Repeat([]byte{byte(padding)}, padding))
	stream.XORKeyStream(sealed, sealed)
	out := []byte(magic + "1.1;AES256\n")
	if password.Label != "" && password.Label != defaultLabel {
		out = []byte(magic + "1.2;AES256;" + password.Label + "\n")
	}
	body := hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, sign(macKey, sealed), sealed))
	for line := range slices.Chunk(body, 80) {
		out = append(append(out, line...), '\n')
	}
	return out, nil
}

var errDamaged = errors.New("the vault text is damaged")

// parts is an envelope, taken apart.
type parts struct {
	label             string
	salt, mac, sealed []byte
}

func unpack(envelope []byte) (parts, error) {
	text := strings.TrimSpace(strings.TrimPrefix(string(envelope), "\ufeff"))
	if !strings.HasPrefix(text, magic) {
		return parts{}, errors.New("this is not vault text: it does not start with " + magic)
	}
	end := strings.IndexAny(text, "\r\n")
	if end < 0 { // YAML may have folded the lines into one.
		end = strings.IndexByte(text+" ", ' ')
	}
	header := strings.Split(strings.TrimSpace(text[:end]), ";")
	if len(header) < 3 || header[1] != "1.1" && header[1] != "1.2" || header[2] != "AES256" {
		return parts{}, errors.New("only vault formats 1.1 and 1.2 with AES256 can be read")
	}
	body, err := hex.DecodeString(strings.Join(strings.Fields(text[end:]), ""))
	fields := bytes.Split(body, []byte("\n"))
	if err != nil || len(fields) != 3 {
		return parts{}, errDamaged
	}
	for i, field := range fields {
		fields[i], err = hex.AppendDecode(nil, field)
		if err != nil || len(field) == 0 {
			return parts{}, errDamaged
		}
	}
	unpacked := parts{salt: fields[0], mac: fields[1], sealed: fields[2]}
	if len(header) > 3 {
		unpacked.label = header[3]
	}
	return unpacked, nil
}

// Open returns the plain text, and the password that fitted with the envelope's own label.
func (k *Keyring) Open(envelope []byte) ([]byte, Password, error) {
	p, err := unpack(envelope)
	if err != nil {
		return nil, Password{}, err
	}
	if len(k.Passwords) == 0 {
		return nil, Password{}, errors.New("this is encrypted with Ansible Vault. Give --vault-password-file or --ask-vault-pass")
	}
	for password := range k.candidates {
		stream, macKey, err := keys(password, p.salt)
		if err != nil {
			return nil, Password{}, err
		}
		if !hmac.Equal(sign(macKey, p.sealed), p.mac) {
			continue
		}
		padded := make([]byte, len(p.sealed))
		stream.XORKeyStream(padded, p.sealed)
		padding := int(padded[len(padded)-1])
		if padding == 0 || padding > min(aes.BlockSize, len(padded)) {
			return nil, Password{}, errDamaged
		}
		return padded[:len(padded)-padding], Password{Label: p.label, Text: password}, nil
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

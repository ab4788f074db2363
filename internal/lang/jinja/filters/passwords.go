package filters

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

func passwords() python.Table {
	// One hash takes a fifth of a second, and a playbook asks for the same one on every host.
	var hashed once.Map[PasswordHash, string]
	return python.Table{
		"password_hash": python.Define("password hashtype? salt? salt_size? rounds? ident?", func(a *python.Args) (value.Value, error) {
			h := PasswordHash{a.Text("password"), a.TextOr("hashtype", "sha512"), "", a.TextOr("ident", ""), a.Int("rounds", 0)}
			if !a.Flag("salt") {
				h.Salt = h.NewSalt(min(a.Int("salt_size", 0), 64))
				return python.Text(h.Sum())
			}
			h.Salt = a.Str("salt")
			return python.Text(hashed.Get(h, h.Sum))
		}),
		"vault": python.Define("data secret salt? vault_id?", func(a *python.Args) (value.Value, error) {
			password := vault.Password{Label: a.TextOr("vault_id", "filter_default"), Text: a.Text("secret")}
			if password.Label == "default" {
				password.Label = ""
			}
			salt := python.Must(python.Str(a.Or("salt", value.String(""))))
			envelope, err := vault.Seal([]byte(a.Text("data")), password, []byte(salt))
			return value.String(string(envelope)), err
		}),
		"unvault": python.Define("vault secret vault_id?", func(a *python.Args) (value.Value, error) {
			if !vault.IsEncrypted([]byte(a.Text("vault"))) {
				return a.Value("vault"), nil
			}
			keyring := vault.Keyring{Passwords: []vault.Password{{Text: a.Text("secret")}}}
			plain, err := keyring.Decrypt([]byte(a.Text("vault")))
			return value.String(string(plain)), err
		}),
	}
}

func vaultTests() python.Table {
	return python.Table{
		"vaulted_file": python.Define("path", func(a *python.Args) (value.Value, error) {
			data, err := source.NewFiles(nil).Bytes(a.Text("path"))
			return value.Bool(vault.IsEncrypted(data)), err
		}),
		"vault_encrypted": python.Define("value", func(a *python.Args) (value.Value, error) {
			if v := a.Value("value"); v.IsString() && v.HasSecret() {
				return v, errors.New("this is not supported for a secret, which does not record whether it was written with !vault")
			}
			return value.Bool(false), nil
		}),
	}
}

// PasswordHash is what goes into a hash for /etc/shadow. Ident and Rounds may be left out.
type PasswordHash struct {
	Password, Scheme, Salt, Ident string
	Rounds                        int
}

const saltAlphabet = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// scheme returns crypt's number for the scheme, and the size of its salt.
func (h PasswordHash) scheme() (id string, saltSize int) {
	switch h.Scheme {
	case "md5", "md5_crypt":
		return "1", 8
	case "sha256", "sha256_crypt":
		return "5", 16
	case "sha512", "sha512_crypt":
		return "6", 16
	case "blowfish", "bcrypt":
		return "2b", 22
	}
	return "", 0
}

// NewSalt makes a salt, for size 0 of the scheme's own size.
func (h PasswordHash) NewSalt(size int) string {
	_, usual := h.scheme()
	random, _ := python.NewRandom(value.Null())
	return random.Text(saltAlphabet, cmp.Or(size, usual))
}

// Sum returns the hash, with the rounds that Ansible takes by default.
func (h PasswordHash) Sum() (string, error) {
	id, saltSize := h.scheme()
	password, salt := []byte(h.Password), []byte(h.Salt)
	switch {
	case id == "":
		return "", errors.New("the type of hash must be sha512, sha256, blowfish or md5")
	case strings.Trim(h.Salt, saltAlphabet) != "" || len(salt) > saltSize || id == "2b" && len(salt) != saltSize:
		return "", fmt.Errorf("the salt must be at most %d letters, digits, dots and slashes, and for blowfish exactly that", saltSize)
	case id == "1":
		return fmt.Sprintf("$1$%s$%s", salt, crypt.KeyMD5Crypt(password, salt)), nil
	case id == "2b":
		return h.blowfish()
	}
	digest, rounds := sha512.New, cmp.Or(h.Rounds, 656000)
	if id == "5" {
		digest, rounds = sha256.New, cmp.Or(h.Rounds, 535000)
	}
	if rounds < 1000 || rounds > 10_000_000 || len(password) > 4096 {
		return "", errors.New("rounds must be from 1000 to 10000000, and the password at most 4096 bytes")
	}
	if rounds != 5000 {
		id += fmt.Sprintf("$rounds=%d", rounds)
	}
	return fmt.Sprintf("$%s$%s$%s", id, salt, crypt.KeySHACrypt(digest, password, salt, rounds)), nil
}

func (h PasswordHash) blowfish() (string, error) {
	cost, ident := cmp.Or(h.Rounds, 12), cmp.Or(h.Ident, "2b")
	if cost < 4 || cost > 18 || !slices.Contains([]string{"2a", "2b", "2y"}, ident) {
		return "", errors.New("for blowfish, rounds must be from 4 to 18, and ident 2a, 2b or 2y")
	}
	salt, err := bcrypt.Base64Decode([]byte(h.Salt))
	if err != nil {
		return "", err
	}
	key, err := bcrypt.Key([]byte(h.Password[:min(len(h.Password), 72)]), salt, cost)
	return fmt.Sprintf("$%s$%02d$%s%s", ident, cost, bcrypt.Base64Encode(salt), key), err
}

package transport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/runner/runner/internal/source"
)

func (d *Dialer) clientConfig(s *settings) (*ssh.ClientConfig, error) {
	config := &ssh.ClientConfig{User: s.user}
	if err := d.checkHostKeys(s, config); err != nil {
		return nil, err
	}
	s.offered = nil
	password := s.target.Password
	for method := range strings.SplitSeq(cmp.Or(s.options.Get("PreferredAuthentications"), "publickey,password,keyboard-interactive"), ",") {
		switch {
		case method == "publickey" && s.options.Flag("PubkeyAuthentication", true):
			keys, err := d.identities(s)
			if err != nil {
				return nil, err
			}
			// Only the first method of a kind is tried, so all keys go in one.
			config.Auth = append(config.Auth, ssh.PublicKeys(keys.signers...))
			s.offered = append(s.offered, keys.names...)
		case password == "":
		case method == "password" && s.options.Flag("PasswordAuthentication", true):
			config.Auth = append(config.Auth, ssh.Password(password))
			s.offered = append(s.offered, "a password")
		case method == "keyboard-interactive" && s.options.Flag("KbdInteractiveAuthentication", true):
			config.Auth = append(config.Auth, ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
				return slices.Repeat([]string{password}, len(questions)), nil
			}))
			s.offered = append(s.offered, "a password")
		}
	}
	s.offered = slices.Compact(s.offered)
	return config, nil
}

// identities is the keys to offer, in order, with names for a message.
type identities struct {
	signers []ssh.Signer
	names   []string
}

func indexOfKey(signers []ssh.Signer, key ssh.PublicKey) int {
	return slices.IndexFunc(signers, func(signer ssh.Signer) bool { return bytes.Equal(signer.PublicKey().Marshal(), key.Marshal()) })
}

func (i *identities) add(signer ssh.Signer, name string) {
	if indexOfKey(i.signers, signer.PublicKey()) < 0 {
		i.signers = append(i.signers, signer)
		i.names = append(i.names, name)
	}
}

// identities puts named keys first, since sshd allows only six tries.
func (d *Dialer) identities(s *settings) (*identities, error) {
	inAgent, _ := d.agents.Get(s.agent, func() ([]ssh.Signer, error) { return d.agentKeys(s.agent) })
	keys := &identities{}
	certificates := s.options.Paths("CertificateFile")
	addFile := func(file string) error {
		signer, err := d.signerFor(file, s.target.KeyPassphrase, inAgent)
		if err == nil {
			d.addCertified(keys, signer, append([]string{file + "-cert.pub"}, certificates...))
			keys.add(signer, file)
		}
		return err
	}
	if s.target.KeyFile != "" {
		if err := addFile(source.ExpandHome(s.target.KeyFile)); err != nil {
			return nil, err
		}
	}
	for _, file := range s.keyFiles {
		if err := addFile(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			keys.names = append(keys.names, fmt.Sprintf("not %s (%v)", file, err))
		}
	}
	for _, signer := range inAgent {
		d.addCertified(keys, signer, certificates)
		if !s.options.Flag("IdentitiesOnly", false) {
			keys.add(signer, "a key from the agent")
		}
	}
	if s.target.KeyFile == "" && s.options.Get("IdentityFile") == "" {
		for _, kind := range []string{"ed25519", "ecdsa", "rsa", "ed25519_sk", "ecdsa_sk"} {
			_ = addFile(source.ExpandHome("~/.ssh/id_" + kind))
		}
	}
	return keys, nil
}

// addCertified adds a key once for each of the files that holds a certificate for it.
func (d *Dialer) addCertified(keys *identities, signer ssh.Signer, files []string) {
	for _, file := range files {
		certificate, ok := d.publicKey(file).(*ssh.Certificate)
		if !ok {
			continue
		}
		if certified, err := ssh.NewCertSigner(certificate, signer); err == nil {
			keys.add(certified, file)
		}
	}
}

// signerFor prefers the agent's copy of a key. So the file may be a public key, a key on a token, or only there as FILE.pub.
func (d *Dialer) signerFor(file, passphrase string, inAgent []ssh.Signer) (ssh.Signer, error) {
	for _, name := range []string{file, file + ".pub"} {
		if public := d.publicKey(name); public != nil && indexOfKey(inAgent, public) >= 0 {
			return inAgent[indexOfKey(inAgent, public)], nil
		}
	}
	if d.publicKey(file) != nil {
		return nil, fmt.Errorf("%s is a public key, and the agent does not hold its private key", file)
	}
	signer, err := d.keys.Get([2]string{file, passphrase}, func() (ssh.Signer, error) { return d.readKey(file, passphrase) })
	if err == nil && indexOfKey(inAgent, signer.PublicKey()) >= 0 {
		return inAgent[indexOfKey(inAgent, signer.PublicKey())], nil
	}
	return signer, err
}

// publicKey is nil unless the file holds one.
func (d *Dialer) publicKey(file string) ssh.PublicKey {
	key, _ := d.publicKeys.Get(file, func() (ssh.PublicKey, error) { return readPublicKey(file) })
	return key
}

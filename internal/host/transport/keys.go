package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/runner/runner/internal/source"
)

func (d *Dialer) agentKeys(socket string) ([]ssh.Signer, error) {
	if socket == "" {
		return nil, nil
	}
	conn, err := net.DialTimeout("unix", socket, d.Timeout)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	d.closers = append(d.closers, conn)
	d.mu.Unlock()
	_ = conn.SetDeadline(time.Now().Add(d.Timeout))
	defer func() { _ = conn.SetDeadline(time.Time{}) }()
	return agent.NewClient(conn).Signers()
}

func readPublicKey(file string) (ssh.PublicKey, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey(data)
	return key, err
}

func (d *Dialer) readKey(file, passphrase string) (ssh.Signer, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("cannot read the key: %w. In a container, run as the key's owner with --user", err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w", err)
	}
	data = source.Normalize(data)
	signer, err := ssh.ParsePrivateKey(data)
	var locked *ssh.PassphraseMissingError
	if !errors.As(err, &locked) {
		if err != nil {
			return nil, fmt.Errorf("%s is not a private key: %w", file, err)
		}
		return signer, nil
	}
	key := &lockedKey{
		public: locked.PublicKey, unlock: sync.OnceValues(func() (ssh.Signer, error) { return d.unlock(file, data, passphrase) }),
	}
	if key.public == nil {
		key.public, err = readPublicKey(file + ".pub")
		if err != nil {
			return key.unlock()
		}
	}
	return key, nil
}

func (d *Dialer) unlock(file string, data []byte, passphrase string) (ssh.Signer, error) {
	question := "Passphrase for " + file + ": "
	var err error
	switch helper := os.Getenv("SSH_ASKPASS"); {
	case passphrase != "":
	case helper != "" && (d.Ask == nil || os.Getenv("SSH_ASKPASS_REQUIRE") == "force"):
		var out []byte
		out, err = exec.Command(helper, question).Output()
		passphrase = string(bytes.TrimRight(out, "\r\n"))
	case d.Ask != nil:
		d.askMu.Lock()
		passphrase, err = d.ask(question, true)
		d.askMu.Unlock()
	default:
		err = errors.New("add it to the agent, or set ansible_private_key_passphrase")
	}
	var signer ssh.Signer
	if err == nil {
		signer, err = ssh.ParsePrivateKeyWithPassphrase(data, []byte(passphrase))
	}
	if err != nil {
		return nil, fmt.Errorf("the key %s has a passphrase: %w", file, err)
	}
	return signer, nil
}

// ask needs askMu.
func (d *Dialer) ask(question string, secret bool) (string, error) {
	defer func() { d.answered.Store(time.Now().UnixNano()) }()
	return d.Ask(question, secret)
}

// lockedKey asks for its passphrase only once a server has said that it would accept the key.
type lockedKey struct {
	public ssh.PublicKey
	unlock func() (ssh.Signer, error)
}

func (k *lockedKey) PublicKey() ssh.PublicKey { return k.public }

func (k *lockedKey) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(random, data, "")
}

func (k *lockedKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := k.unlock()
	if err != nil {
		return nil, err
	}
	if choosy, ok := signer.(ssh.AlgorithmSigner); ok {
		return choosy.SignWithAlgorithm(random, data, algorithm)
	}
	return signer.Sign(random, data)
}

package transport

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	xknownhosts "golang.org/x/crypto/ssh/knownhosts"
)

type hostKeyError struct{ error }

func (d *Dialer) checkHostKeys(s *settings, config *ssh.ClientConfig) error {
	if s.checking == "off" {
		config.HostKeyCallback = ssh.InsecureIgnoreHostKey() // The user asked for it.
		return nil
	}
	db, err := d.hostKeys.Get(strings.Join(s.knownHosts, "\x00"), func() (*knownhosts.HostKeyDB, error) {
		return knownhosts.NewDB(slices.DeleteFunc(slices.Clone(s.knownHosts), func(file string) bool {
			_, err := os.Stat(file)
			return err != nil
		})...)
	})
	if err != nil {
		return fmt.Errorf("cannot read the known hosts: %w", err)
	}
	name := s.address()
	if alias := s.options.Get("HostKeyAlias"); alias != "" {
		name = net.JoinHostPort(strings.ToLower(alias), "22")
	}
	config.HostKeyAlgorithms = preferredAlgorithms(db, name)
	config.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if err := d.checkHostKey(s, db, name, key); err != nil {
			return &hostKeyError{err}
		}
		return nil
	}
	return nil
}

// withoutPort is the name under which known_hosts has a host when its line names no port.
func withoutPort(name string) string {
	host, _, _ := net.SplitHostPort(name)
	return net.JoinHostPort(host, "22")
}

// preferredAlgorithms keeps a server that offers another kind of key first from looking like an impostor.
func preferredAlgorithms(db *knownhosts.HostKeyDB, name string) []string {
	if known := db.HostKeyAlgorithms(name); len(known) > 0 {
		return known
	}
	known := db.HostKeyAlgorithms(withoutPort(name))
	if len(known) == 0 {
		return nil
	}
	// The server on this port may be another, with other kinds of key.
	return slices.Concat(known, ssh.SupportedAlgorithms().HostKeys, ssh.InsecureAlgorithms().HostKeys)
}

func (d *Dialer) checkHostKey(s *settings, db *knownhosts.HostKeyDB, name string, offered ssh.PublicKey) error {
	key := offered
	if certificate, ok := offered.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	if err := checkRevoked(s.options.Paths("RevokedHostKeys"), name, key); err != nil {
		return err
	}
	lookUp := func(name string) error {
		if db.HostKeyCallback()(name, &net.TCPAddr{}, offered) == nil {
			return nil
		}
		return db.HostKeyCallback()(name, &net.TCPAddr{}, key)
	}
	err := lookUp(name)
	switch {
	case knownhosts.IsHostKeyChanged(err):
		return changedKey(name, key)
	case !knownhosts.IsHostUnknown(err):
		return err
	case lookUp(withoutPort(name)) == nil: // As with ssh, such a line can vouch for a key, but not speak against one.
		return nil
	}
	return d.acceptNew(s, name, key)
}

func checkRevoked(files []string, name string, key ssh.PublicKey) error {
	for _, file := range files {
		data, err := os.ReadFile(file)
		switch {
		case err != nil:
			return fmt.Errorf("cannot read RevokedHostKeys: %w", err)
		case bytes.HasPrefix(data, []byte("SSHKRL")):
			return fmt.Errorf("RevokedHostKeys names %s, which is a binary list. Only a list of public keys can be read", file)
		case bytes.Contains(data, bytes.TrimSpace(ssh.MarshalAuthorizedKey(key))):
			return fmt.Errorf("the host key of %s is revoked in %s", name, file)
		}
	}
	return nil
}

func changedKey(name string, key ssh.PublicKey) error {
	return fmt.Errorf("the host key of %s has changed; it is now %s. Someone may be in between. "+
		"If the host was reinstalled, run: ssh-keygen -R '%s'",
		name, ssh.FingerprintSHA256(key), knownhosts.Normalize(name))
}

func (d *Dialer) acceptNew(s *settings, name string, key ssh.PublicKey) error {
	d.askMu.Lock()
	defer d.askMu.Unlock()
	fingerprint := ssh.FingerprintSHA256(key)
	earlier, accepted := d.accepted[name]
	if earlier == fingerprint {
		return nil
	}
	if accepted {
		return changedKey(name, key)
	}
	if s.checking != "accept-new" {
		answer := ""
		if d.Ask != nil && !s.options.Flag("StrictHostKeyChecking", false) {
			answer, _ = d.ask(fmt.Sprintf("The host %s is not known. Its %s key is %s.\nConnect (yes/no)? ",
				name, key.Type(), fingerprint), false)
		}
		answer = strings.TrimSpace(answer)
		if answer != "yes" && answer != fingerprint {
			return fmt.Errorf("the host key of %s (%s) is not in %s. Add it with ssh-keyscan. In a container, mount a known_hosts file and pass "+
				"--known-hosts FILE. To trust it on first use, pass --host-key-checking accept-new", name, fingerprint, s.knownHosts[0])
		}
	}
	if d.accepted == nil {
		d.accepted = map[string]string{}
	}
	d.accepted[name] = fingerprint
	if !d.ReadOnly {
		line := knownhosts.Line([]string{name}, key)
		if host, rest, _ := strings.Cut(line, " "); s.options.Flag("HashKnownHosts", false) {
			line = xknownhosts.HashHostname(host) + " " + rest
		}
		// As with ssh, a file that cannot be written does not stop the login.
		_ = appendLine(s.knownHosts[0], line)
	}
	return nil
}

func appendLine(name, line string) error {
	if old, _ := os.ReadFile(name); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	_ = os.MkdirAll(filepath.Dir(name), 0o700)
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

package etcd

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

// Authorities names the files of the PKI from which kubeadm makes all others.
func Authorities() []string {
	return []string{"ca.crt", "ca.key", "sa.pub", "sa.key", "front-proxy-ca.crt", "front-proxy-ca.key", "etcd/ca.crt", "etcd/ca.key"}
}

var encryptionKey = regexp.MustCompile(`\bsecret["']?\s*:\s*["']?([A-Za-z0-9+/=]+)`)

// CheckKeys says why a host with these keys, named as in the archive, could not work with the backup's data.
func (b Backup) CheckKeys(have map[string][]byte) error {
	for _, name := range []string{"ca.crt", "sa.pub"} {
		if !bytes.Equal(bytes.TrimSpace(have[PKI+name]), bytes.TrimSpace(b.Keys[PKI+name])) {
			return fmt.Errorf("the backup is of another cluster, since its %s differs from this host's. "+
				"To bring that cluster back on these hosts, run reset.hcl first", name)
		}
	}
	for _, key := range encryptionKey.FindAllSubmatch(b.Keys[Encryption], -1) {
		if !bytes.Contains(have[Encryption], key[1]) {
			return errors.New("the backup's Secrets are encrypted with a key that this host's API server lacks. " +
				"Add the keys of " + Encryption + ", in the backup, to the API server's configuration")
		}
	}
	return nil
}
